"""The configs of yacs, as detectron2 and many others use it."""
