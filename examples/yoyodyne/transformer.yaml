# A small transformer, so that the example takes minutes on one core. It is not tuned.
model:
  class_path: yoyodyne.models.TransformerModel
  init_args:
    embedding_size: 64
    decoder_hidden_size: 256
    decoder_layers: 2
    decoder_dropout: 0.1
    label_smoothing: 0.1
    source_encoder:
      class_path: yoyodyne.models.modules.TransformerEncoder
      init_args: {embedding_size: 64, hidden_size: 256, layers: 2, dropout: 0.1}
data:
  batch_size: 32
  max_source_length: 64
  max_target_length: 64
trainer:
  accelerator: auto
  check_val_every_n_epoch: 10
  enable_progress_bar: false
  logger: {class_path: lightning.pytorch.loggers.CSVLogger}
checkpoint: {filename: best, monitor: val_accuracy, mode: max}
