"""Training many networks at once on a GPU.

One small network leaves a GPU idle: its update is hundreds of tiny kernels. In a stack, each run
has a *slot*, each weight has a leading axis of *copies*, and each kernel serves all runs. Tasks
with a part of their own are further copies, so runs that share different parts stack too.

scheduling    fills the slots, and ends the runs' epochs
stack         makes one update for all slots
layout        says which rows of a batch go through which copy
graphs        replays the update as a CUDA graph
layers        has the layers, on the Triton kernels of products, cells and attention
adam          has the weights and their optimizer
agreement     holds each run's first update equal to the plain one
"""

# The two ways to train on a GPU, as a run's record names them.
STACKED = "stacked Triton kernels in CUDA graphs"
PLAIN = "plain PyTorch"
