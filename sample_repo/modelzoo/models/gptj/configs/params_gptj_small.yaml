trainer:
  init:
    seed: 1
    model:
      name: gptj
      vocab_size: 50257
      hidden_size: 768
      num_layers: 12
      num_heads: 12
      initializer:
        std: 0.02
    optimizer:
      AdamW:
        lr: 6e-4
    loop:
      max_steps: 20000
    checkpoint:
      steps: 1000
    callbacks:
      - EarlyStop:
          patience: 5
  fit:
    train_dataloader: &text
      data_processor: TextProcessor
      data_path: data/train.bin
      batch_size: 32
    val_dataloader:
      <<: *text
      data_path: data/valid.bin
      shuffle: false
