"""Write tokens as JSON, just as ``json.dumps`` would with ``ensure_ascii=False``."""

import json

import numpy as np

from .jit import inlined_kernel, kernel

# What stands before a token's text, start, end and sentence, and after its tags.
FRAME = ('{"text": "', '", "start": ', ', "end": ', ', "sentence": ', "}, ")
# The kernel copies from numbered pieces of text: these escapes, then the frame, then the tags.
# Piece i is the bytes pieces[bounds[i]:bounds[i + 1]].
ESCAPES = [json.dumps(chr(code), ensure_ascii=False)[1:-1] for code in range(128)]
_ZERO, _SPACE, _QUOTE, _BACKSLASH = b'0 "\\'
_FIRST_OF_FRAME, FIRST_TAG = len(ESCAPES), len(ESCAPES) + len(FRAME)


@inlined_kernel
def _copy(pieces: np.ndarray, bounds: np.ndarray, piece: int, out: np.ndarray, offset: int) -> int:
    """Write one of the ``pieces`` at ``offset`` in ``out``, and give the offset after it."""
    first, size = np.uint64(bounds[piece]), bounds[piece + 1] - bounds[piece]
    for index in range(np.uint64(size)):
        out[np.uint64(offset) + index] = pieces[first + index]
    return offset + size


@inlined_kernel
def _number(value: int, out: np.ndarray, offset: int) -> int:
    """Write a number's digits at ``offset`` in ``out``, and give the offset after them."""
    end, rest = offset + 1, np.uint32(value) // np.uint32(10)
    while rest:
        end, rest = end + 1, rest // np.uint32(10)
    rest = np.uint32(value)
    for index in range(end - 1, offset - 1, -1):
        out[np.uint64(index)] = _ZERO + rest % np.uint32(10)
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
    """Write each token's JSON object to ``out``; give where each starts, and where the last ends.

    A row of ``extents`` has a token's bounds in ``utf8``; of ``numbers``, its start, end and
    sentence; and of ``tags``, the number of a piece for each layer of tags.
    """
    offsets, offset = np.zeros(len(extents) + 1, np.int64), 0
    for token in range(len(extents)):
        offset = _copy(pieces, bounds, _FIRST_OF_FRAME, out, offset)
        for index in range(np.uint64(extents[token, 0]), np.uint64(extents[token, 1])):
            byte = utf8[index]
            if byte < _SPACE or byte in (_QUOTE, _BACKSLASH):
                offset = _copy(pieces, bounds, byte, out, offset)
            else:
                out[np.uint64(offset)] = byte
                offset += 1
        for field in range(3):
            offset = _copy(pieces, bounds, _FIRST_OF_FRAME + 1 + field, out, offset)
            offset = _number(numbers[token, field], out, offset)
        for layer in range(tags.shape[1]):
            offset = _copy(pieces, bounds, tags[token, layer], out, offset)
        offsets[token + 1] = offset = _copy(pieces, bounds, FIRST_TAG - 1, out, offset)
    return offsets
