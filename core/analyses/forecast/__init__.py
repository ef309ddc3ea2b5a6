"""Does a window's predictability say how well simple forecasts do in the year after it?"""
