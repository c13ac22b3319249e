"""One reader per format. `recognition.py` lists them."""
