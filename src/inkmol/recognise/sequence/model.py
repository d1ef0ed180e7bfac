"""Loads a sequence model into PyTorch."""

import torch
from pydantic import ValidationError

from inkmol.core.arrays import Floats, Ink
from inkmol.models.manifest import WEIGHTS_FILE, ModelDirectory
from inkmol.models.runtime import RuntimeOptions
from inkmol.nets.sequence.encoder_decoder import EncoderDecoder
from inkmol.nets.sequence.protocols import Decoder, Memory
from inkmol.nets.tensors import read_tensors
from inkmol.recognise.sequence.resize import stack_images
from inkmol.recognise.sequence.search import CachedStepper, Indices, Stepper
from inkmol.recognise.sequence.spec import ModelSpec


def load_model(directory: ModelDirectory) -> tuple[EncoderDecoder, ModelSpec]:
    """Load `directory` for inference. Raises ValueError if its spec is invalid or its weights do not fit."""
    try:
        spec = ModelSpec.model_validate(directory.spec)
        net = spec.build_network()
        net.load_state_dict(read_tensors(directory.path / WEIGHTS_FILE)[0])
    except (ValidationError, RuntimeError) as error:
        raise ValueError(f"the model in {directory.path} is damaged: {error}") from error
    return net.eval(), spec


class TorchNetwork:
    """A `SequenceNetwork` that takes batches. Raises ValueError if `options.gpu` cannot be met."""

    max_batch_size = 64

    def __init__(self, model: ModelDirectory, options: RuntimeOptions) -> None:
        if options.gpu and not torch.cuda.is_available():
            raise ValueError(f"model {model.name} cannot use the GPU: PyTorch finds no CUDA device")
        self._device, self._thread_count = "cuda" if options.gpu else "cpu", options.threads
        self.net = load_model(model)[0].to(self._device)

    def create_stepper(self, inputs: list[Ink]) -> Stepper:
        return create_torch_stepper(self.net.decoder, self.encode_inputs(inputs))

    @torch.inference_mode()
    def encode_inputs(self, inputs: list[Ink]) -> Memory:
        """Run the encoder on the prepared `inputs`, as one batch."""
        torch.set_num_threads(self._thread_count)
        batch = torch.from_numpy(stack_images(inputs, self.net.encoder.stride))
        return self.net.encode_images(batch.to(self._device))


@torch.inference_mode()
def create_torch_stepper(decoder: Decoder, memory: Memory) -> Stepper:
    """Return a stepper of `decoder`, with one row for each image of `memory`."""
    initial_state, context = decoder.start_decoding(memory)

    @torch.inference_mode()
    def decode_step(tokens: Indices, state: list) -> tuple[Floats, list]:
        logits, state = decoder.decode_step(torch.from_numpy(tokens).to(memory.tokens.device), state, context)
        return logits.log_softmax(-1).cpu().numpy(), state

    return CachedStepper(decode_step, initial_state)
