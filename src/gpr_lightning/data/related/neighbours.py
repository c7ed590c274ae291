"""Approximate nearest neighbours among descriptors, in time that grows with their number.

Locality-sensitive hashing: sort by the signs of random projections, then compare only within short runs.
"""

import numpy as np

from gpr_lightning.data.related.landmarks import DESCRIPTOR_LENGTH, SYMMETRIC_TERMS

HASH_ROUNDS = 6
HASH_BITS = 24
BLOCK = 64
BLOCKS_AT_ONCE = 64


def nearest(
    descriptors: np.ndarray, owners: np.ndarray, min_cosine: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of positions in (n, terms) int8 `descriptors`: each with its best match of another owner."""
    best = np.full(len(owners), min_cosine * DESCRIPTOR_LENGTH**2, np.float32)
    partner = np.full(len(owners), -1, np.int32)
    for _ in range(HASH_ROUNDS if len(owners) else 0):
        order = np.argsort(_hashes(descriptors, rng), kind="stable")
        order = np.pad(order, (0, -len(order) % BLOCK), mode="edge").reshape(-1, BLOCK)
        for start in range(0, len(order), BLOCKS_AT_ONCE):
            blocks = order[start : start + BLOCKS_AT_ONCE]
            similarity = _similarity(descriptors[blocks].astype(np.float32))
            owner = owners[blocks]
            similarity *= owner[:, :, None] != owner[:, None, :]
            closest = similarity.argmax(axis=2)
            score = np.take_along_axis(similarity, closest[..., None], axis=2)[..., 0]
            better = score > best[blocks]
            best[blocks[better]] = score[better]
            partner[blocks[better]] = np.take_along_axis(blocks, closest, axis=1)[better]
    found = np.flatnonzero(partner >= 0)
    return found, partner[found].astype(np.int64)


def _hashes(descriptors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """From the symmetric terms alone, so that a mirrored echo has the same hash."""
    # Whole numbers make the products exact, so they do not depend on the machine's BLAS.
    planes = rng.integers(-100, 101, (SYMMETRIC_TERMS, HASH_BITS)).astype(np.float32)
    bit_values = 2 ** np.arange(HASH_BITS, dtype=np.float32)
    chunks = np.array_split(descriptors[:, :SYMMETRIC_TERMS], len(descriptors) // 8192 + 1)
    signs = ((chunk.astype(np.float32) @ planes > 0).astype(np.float32) for chunk in chunks)
    return np.concatenate([bits @ bit_values for bits in signs])


def _similarity(blocks: np.ndarray) -> np.ndarray:
    """(blocks, BLOCK, BLOCK) dot products, as they are or mirrored, whichever is larger."""
    even, odd = blocks[..., :SYMMETRIC_TERMS], blocks[..., SYMMETRIC_TERMS:]
    similarity = np.abs(odd @ odd.transpose(0, 2, 1).copy())
    similarity += even @ even.transpose(0, 2, 1).copy()
    return similarity
