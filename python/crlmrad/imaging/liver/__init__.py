"""The automatic liver: KU Leuven's trained U-Net (Tang et al. 2020), run on the CPU."""
