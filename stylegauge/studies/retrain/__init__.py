"""Does a system's lead hold when it is trained again?"""
