family: yolov8
channels: 1  # 3 repeats the grey channel, as in the paper
slim_block: false  # A: Slim_Efficient_Block
ms_fpn: false  # B: Efficient_MS_FPN
scsa: false  # C
mpdiou: false  # D
ms_local: depthwise  # the local branch of B: depthwise, identity, absent or dense
