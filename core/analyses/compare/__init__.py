"""Which places, years and periods of one data set are more predictable?"""
