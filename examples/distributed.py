"""
==========================
Train on several processes
==========================

Start this with ``torchrun --nproc-per-node=2 examples/distributed.py [CORPUS]``. It fits both
models across the ranks, and then on one process, and measures what a step's communication costs.
The corpus is generated unless you name one.
"""

import sys
import time

import torch
from sklearn.metrics import normalized_mutual_info_score
from torch import distributed

from sktopics import NSTMTransformer, S2WTMTransformer
from sktopics.datasets import fetch_corpus, make_topics

distributed.init_process_group("nccl" if torch.cuda.is_available() else "gloo")
rank, size = distributed.get_rank(), distributed.get_world_size()
device = "cpu"
if torch.cuda.is_available():  # a fit finds its rank's GPU, but this script's own calls do not
    device = f"cuda:{distributed.get_node_local_rank()}"
    torch.cuda.set_device(device)

# In real use each rank reads only its own files, and all use one fitted vectorizer.
corpus = fetch_corpus(sys.argv[1]) if sys.argv[1:] else make_topics(4000, 1000, 8, random_state=0)
shard, n_topics = corpus.counts[rank::size], len(set(corpus.target))


def describe(model):
    topics = model.transform(corpus.counts).argmax(axis=1)
    history = model.net_.history
    step = sum(history[:, "dur"]) / sum(history[:, "train_batch_count"])
    return (
        f"NMI {normalized_mutual_info_score(corpus.target, topics):.3f}, {1e3 * step:.1f} ms a step"
    )


for cls in (S2WTMTransformer, NSTMTransformer):
    model = cls(n_topics, distributed=True, random_state=0).fit(shard)

    # A step adds up every weight's gradient across the ranks.
    weights = sum(p.numel() for p in model.net_.module_.parameters() if p.requires_grad)
    gradients = torch.zeros(weights, device=device)
    distributed.barrier()
    start = time.perf_counter()
    for _ in range(50):
        distributed.all_reduce(gradients)
    gradients.sum().item()  # a GPU finishes its queue
    cost = (time.perf_counter() - start) / 50

    if rank == 0:  # every rank now holds the same ordinary estimator
        alone = cls(n_topics, device=device, random_state=0).fit(corpus.counts)
        print(f"{cls.__name__}: {size} ranks: {describe(model)}; one process: {describe(alone)}")
        print(f"  adding up {4 * weights / 1e6:.1f} MB of gradients takes {1e3 * cost:.1f} ms")
    distributed.barrier()
distributed.destroy_process_group()
