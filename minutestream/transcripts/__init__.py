"""Files and speech-recognition streams, turned into input events."""
