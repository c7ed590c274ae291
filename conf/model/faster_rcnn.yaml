family: torchvision
name: faster_rcnn  # ResNet-50 with a feature pyramid
channels: 1
paper: oem_hwnet
rate_factor: 0.2
imagenet: false  # true downloads ImageNet weights for the backbone
