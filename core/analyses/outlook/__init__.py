"""What is likely next, in every place?"""
