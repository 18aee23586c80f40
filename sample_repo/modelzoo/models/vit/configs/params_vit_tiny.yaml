train_input:
  data_processor: ImageProcessor
  data_path: data/images.npz
  batch_size: 128

model:
  num_classes: 10
  patch_size: 4
