family: torchvision
name: faster_rcnn_c4  # ResNet-50 without a feature pyramid
channels: 1
paper: sesm_yolo
rate_factor: 0.2
imagenet: false  # true downloads ImageNet weights for the backbone
