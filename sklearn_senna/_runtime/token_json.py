"""Write tokens as JSON, just as ``json.dumps`` would with ``ensure_ascii=False``."""

import json

import numpy as np

from .jit import inlined_kernel, kernel

# What stands before a token's text, start, end and sentence, and after its tags.
FRAME = ('{"text": "', '", "start": ', ', "end": ', ', "sentence": ', "}, ")
# The pieces of text that the kernel is given: these, then the frame, then the tags.
ESCAPES = [json.dumps(chr(code), ensure_ascii=False)[1:-1] for code in range(128)]
_ZERO, _SPACE, _QUOTE, _BACKSLASH = b'0 "\\'
_FIRST_OF_FRAME, FIRST_TAG = len(ESCAPES), len(ESCAPES) + len(FRAME)


@inlined_kernel
def _copy(pieces: np.ndarray, bounds: np.ndarray, piece: int, out: np.ndarray, at: int) -> int:
    first, size = np.uint64(bounds[piece]), bounds[piece + 1] - bounds[piece]
    for place in range(np.uint64(size)):
        out[np.uint64(at) + place] = pieces[first + place]
    return at + size


@inlined_kernel
def _number(value: int, out: np.ndarray, at: int) -> int:
    end, rest = at + 1, np.uint32(value) // np.uint32(10)
    while rest:
        end, rest = end + 1, rest // np.uint32(10)
    rest = np.uint32(value)
    for place in range(end - 1, at - 1, -1):
        out[np.uint64(place)] = _ZERO + rest % np.uint32(10)
        rest //= np.uint32(10)
    return end


@kernel
def write_tokens(
    utf8: np.ndarray,
    extents: np.ndarray,
    numbers: np.ndarray,
    tags: np.ndarray,
    pieces: np.ndarray,
    bounds: np.ndarray,
    out: np.ndarray,
) -> np.ndarray:
    """Give where each token starts in ``out``, and where the last ends.

    A row of ``extents`` has a token's place in ``utf8``; of ``numbers``, its start, end and
    sentence; and of ``tags``, a piece for each layer.
    """
    offsets, at = np.zeros(len(extents) + 1, np.int64), 0
    for token in range(len(extents)):
        at = _copy(pieces, bounds, _FIRST_OF_FRAME, out, at)
        for place in range(np.uint64(extents[token, 0]), np.uint64(extents[token, 1])):
            byte = utf8[place]
            if byte < _SPACE or byte in (_QUOTE, _BACKSLASH):
                at = _copy(pieces, bounds, byte, out, at)
            else:
                out[np.uint64(at)] = byte
                at += 1
        for field in range(3):
            at = _copy(pieces, bounds, _FIRST_OF_FRAME + 1 + field, out, at)
            at = _number(numbers[token, field], out, at)
        for layer in range(tags.shape[1]):
            at = _copy(pieces, bounds, tags[token, layer], out, at)
        offsets[token + 1] = at = _copy(pieces, bounds, FIRST_TAG - 1, out, at)
    return offsets
