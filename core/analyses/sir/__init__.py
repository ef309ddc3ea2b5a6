"""Single SIR outbreaks: their course, their size against theory, and their predictability by length."""
