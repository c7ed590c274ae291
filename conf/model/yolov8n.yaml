family: yolov8
channels: 1  # 3 repeats the grey channel, as in the paper
slim_block: false  # A: Slim_Efficient_Block
ms_fpn: false  # B: Efficient_MS_FPN
scsa: false  # C
mpdiou: false  # D
ms_local: depthwise  # the local branch of B: depthwise, identity, absent or dense

# The modules that the paper compares with A, B and C. Each also takes plugin:NAME.
unit: plain  # saconv, dynamic_conv, wtconv or mlla
unit_in_neck: false
wavelet_levels: 3  # of wtconv
neck: pan  # bifpn, ccfm, asf, gold, hs_fpn or hs_fpn_wide
attention: none  # iema, cbam, psa or irmb
attention_at: p3  # p3, p5 or all
