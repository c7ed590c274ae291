family: torchvision
name: ssd_resnet
channels: 1
paper: oem_hwnet
rate_factor: 0.2
imagenet: false  # true downloads ImageNet weights for the backbone
