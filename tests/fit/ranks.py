"""What each rank of test_distributed.py runs."""

import os
import pickle
import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
from sklearn import clone
from skorch.callbacks import Callback, Freezer
from torch import distributed

from sktopics import NSTMTransformer, S2WTMTransformer
from tests.planted import blocks, words

X, y = blocks(800, length=10, noise=0.35)
QUICK = {"max_iter": 4, "batch_size": 100, "random_state": 0, "device": "cpu"}
CLASSES = (S2WTMTransformer, NSTMTransformer)


class Die(Callback):
    def on_epoch_end(self, net, **kwargs):
        if distributed.get_rank() == 1:
            os._exit(9)


def main(folder):
    distributed.init_process_group("gloo", timeout=timedelta(seconds=120))
    rank, results = distributed.get_rank(), {}
    by_subject = np.split(np.argsort(y, kind="stable"), [600])[rank]  # no subject is on both
    for cls in CLASSES:
        results[cls, "uneven"] = cls(4, distributed=True, **QUICK).fit(X[by_subject])
        streamed = results[cls, "streamed"] = cls(4, distributed=True, **QUICK)
        for chunk in np.array_split(by_subject, 2):
            streamed.partial_fit(X[chunk])

    # The ranks handle these cases alike for any network, so the two models share them out.
    s2wtm, nstm = (cls(4, distributed=True, **QUICK) for cls in CLASSES)
    results[S2WTMTransformer, "tiny"] = clone(s2wtm).fit(X[np.split(np.arange(800), [798])[rank]])
    for model in (s2wtm, nstm):  # NSTM's Sinkhorn rounds must cope with an empty batch too
        results[type(model), "empty"] = clone(model).fit(X[np.split(np.arange(800), [0])[rank]])
    guided = clone(nstm).set_params(label_weight=1, seed_words=[["b2w0"]])
    guided.set_params(checkpoint=folder / "checkpoint", checkpoint_every=5)
    for _ in range(2):
        guided.fit(X[by_subject], y[by_subject], vocabulary=words())
    results[NSTMTransformer, "guided"] = guided
    vectors = np.eye(4)[y[by_subject]] if rank == 0 else None
    results[NSTMTransformer, "taught"] = clone(nstm).fit(X[by_subject], document_embeddings=vectors)
    frozen = clone(s2wtm).set_params(callbacks=[Freezer("input.*", at=2)])
    results[S2WTMTransformer, "frozen"] = frozen.fit(X[by_subject])
    try:
        S2WTMTransformer(4 + rank, distributed=True).fit(X)
    except ValueError as error:
        results["disagreement"] = str(error)
    (folder / f"rank{rank}").write_bytes(pickle.dumps(results))
    S2WTMTransformer(4, distributed=True, callbacks=[Die()], **QUICK).fit(X)
    (folder / "survived").touch()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
