"""The study's figures as published and under the default method, put together from the ordinary analyses."""
