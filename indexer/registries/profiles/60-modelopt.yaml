# TensorRT Model Optimizer: its data sets are the keys of a dict.
name: modelopt
detect: [SUPPORTED_DATASET_CONFIG]
tables:
  - {variable: "*.dataset_utils.SUPPORTED_DATASET_CONFIG", kind: dataset}
