"""A simulated GPU, which computes real values and keeps CUDA's rules.

Its tensors say that they are on the meta device, so the library takes its GPU paths. It refuses
an operation that mixes devices, a generator of the wrong device, and `numpy()`. It notes every
operation that would be launched, and every one for which the host would wait.
"""

from contextlib import ExitStack, contextmanager
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing

DEVICE, CPU = torch.device("meta"), torch.device("cpu")
_COPIES = {"_to_copy", "copy_"}
_INDEXING = {"index", "index_put", "index_put_", "_index_put_impl_"}
_WAITS = {"_local_scalar_dense", "nonzero", "equal", "bincount", "masked_select", "_unique2"}
_WAITS |= {"_linalg_eigh", "_linalg_svd", "_linalg_check_errors"}
_FREE = {"empty", "empty_like", "empty_strided", "new_empty", "_unsafe_view"}


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset()}
        self = cls._make_wrapper_subclass(
            cls, held.shape, dtype=held.dtype, device=DEVICE, **layout
        )
        self.held = held
        return self

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        raise RuntimeError(f"{func} met a tensor that was left on the device.")

    def numpy(self, *, force=False):
        if not force:
            raise TypeError("Cannot convert a tensor on the device to NumPy.")
        return self.detach().cpu().numpy()

    def tolist(self):
        return self.cpu().tolist()

    def __reduce_ex__(self, protocol):
        raise TypeError("A pickle of this would not open without a GPU.")

    def __tensor_flatten__(self):
        return ["held"], None

    @staticmethod
    def __tensor_unflatten__(inner, *_):
        return OnDevice(inner["held"])


class Simulation(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.generators = {}
        self.clear()

    def clear(self):
        self.launches, self.waits, self.uploads, self.downloads = [], [], [], []

    def generator(self, device=CPU, real=torch.Generator):
        if torch.device(device) == CPU:
            return real()
        generator = type("Generator", (real,), {"device": DEVICE})()
        self.generators[generator._cdata] = generator
        return generator

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, func.overloadpacket.__name__
        items = _flatten([*args, *kwargs.values()])
        given = any(isinstance(item, OnDevice) for item in items)
        stays = (kwargs.get("device") or (DEVICE if given else CPU)) == DEVICE
        for generator in (item for item in items if isinstance(item, torch._C.Generator)):
            if (generator._cdata in self.generators) != stays:
                raise RuntimeError(f"{func} got a generator of another device.")
        if not (given or stays):
            return func(*args, **kwargs)
        if any(type(item) is torch.Tensor and item.is_meta for item in items):
            raise RuntimeError(f"{func} got a tensor whose values the simulation never saw.")
        checked = [args[0], *args[2:]] if name in _INDEXING else items
        if name not in _COPIES and any(_is_stray(item) for item in checked):
            raise RuntimeError(f"{func} mixes tensors of two devices.")
        self._note(func, name, args, kwargs, stays)
        options = {k: CPU if k == "device" else _unwrap(v) for k, v in kwargs.items()}
        result = func(*_unwrap(args), **options)
        if name == "copy_":
            return args[0]
        if result is None or not stays:
            return result
        result = _wrap(result)
        if not (func.is_view or func._schema.is_mutable):
            return result
        return return_and_correct_aliasing(func, args, kwargs, result)

    def _note(self, func, name, args, kwargs, stays):
        waits = name in _WAITS or (name == "repeat_interleave" and "output_size" not in kwargs)
        if name in _INDEXING:  # a mask's size must be known, and the host's indices must be sent
            indices = [index for index in args[1] if index is not None]
            waits = any(index.dtype == torch.bool or _is_stray(index) for index in indices)
        if name in _COPIES:
            source = args[name == "copy_"]
            arrives = isinstance(args[0], OnDevice) if name == "copy_" else stays
            if waits := isinstance(source, OnDevice) != arrives:
                (self.uploads if arrives else self.downloads).append(source.numel())
        if waits:
            self.waits.append(name)
        if not (func.is_view or name in _FREE):
            self.launches.append(name)


# torch's pytree functions would do for the next three, but make the simulation far slower.
def _flatten(items):
    flat = []
    for item in items:
        flat += item if isinstance(item, list | tuple) else [item]
    return flat


def _unwrap(item):
    if isinstance(item, list | tuple):
        return [_unwrap(part) for part in item]
    return item.held if isinstance(item, OnDevice) else item


def _wrap(item):
    if isinstance(item, list | tuple):
        return type(item)([_wrap(part) for part in item])
    return OnDevice(item) if isinstance(item, torch.Tensor) else item


def _is_stray(item):
    return isinstance(item, torch.Tensor) and not isinstance(item, OnDevice) and item.ndim > 0


class _Literals(TorchFunctionMode):
    """torch makes a tensor from Python's numbers out of any dispatch mode's sight."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if func is torch.Tensor.new_tensor and args[0].device == DEVICE:
            return torch.tensor(args[1], dtype=args[0].dtype).to(DEVICE)
        if func in (torch.tensor, torch.as_tensor) and kwargs.get("device") == DEVICE:
            return func(*args, **{**kwargs, "device": None}).to(DEVICE)
        if func is torch.Tensor.__setitem__ and isinstance(args[2], int | float):
            return func(*args[:2], torch.tensor(args[2], dtype=args[0].dtype))
        return func(*args, **kwargs)


@contextmanager
def simulated_gpu():
    """Within this, ``device="auto"`` trains on the simulated GPU."""
    simulation = Simulation()

    class Generator(torch.Generator):
        def __new__(cls, device=CPU):
            return simulation.generator(device)

    def resolve(name, *_):
        return DEVICE if name == "auto" else torch.device(name)

    with ExitStack() as stack:
        stack.enter_context(mock.patch("sktopics._fit.job.resolve_device", resolve))
        stack.enter_context(mock.patch("torch.Generator", Generator))
        # A module's parameters then stay the same objects when it moves, as they do on CUDA.
        stack.enter_context(mock.patch("torch.__future__._swap_module_params_on_conversion", True))
        stack.enter_context(_Literals())
        yield stack.enter_context(simulation)
