"""Did predictability change after a vaccine or any other intervention, and when (the study's Fig. 4b)?"""
