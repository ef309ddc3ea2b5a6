"""The simulated vaccination scenario, as a table to look at before analysing it like any data set."""
