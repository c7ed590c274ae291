# @package _global_
table:
  name: my_ideas
  title: My ideas against YOLOv8n
  columns: [map50, map50_95, parameters, gflops]
  reference: yolov8n
  rows:
    yolov8n: {label: YOLOv8n, overrides: [model=yolov8n]}
    unit: {label: Wide units, overrides: [model=yolov8n, "model.unit=plugin:along_layers"]}
    attention: {label: A wide block before the head, overrides: [model=yolov8n, "model.attention=plugin:along_layers"]}
    no_neck: {label: No neck, overrides: [model=yolov8n, "model.neck=plugin:no_neck"]}
    tiny: {label: Tiny network, overrides: [model=tiny]}
