"""Diseases side by side: at one length (the study's Fig. 2b), and over whole series (Fig. 3, Supp. Figs. 2 and 3)."""
