"""Image-to-text networks, in which any encoder combines with any decoder.

Attribute names of the modules are safetensors keys, and fields of the specs are config keys, so neither can
change. In shapes, B is the batch size, N the count of encoder tokens and T the text length.
"""
