"""Does a Markov chain on the patterns give the same entropy as the data (the study's Supp. Fig. 6)?"""
