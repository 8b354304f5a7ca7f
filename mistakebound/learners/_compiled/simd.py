"""Scoring 64 rows at once. Importing this imports numba, and it has no uncompiled form.

numba vectorises only innermost loops, and so keeps 64 running sums in memory. Written as one
vector they stay in registers, which is three times as fast. LLVM fits the vector to the CPU.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64
_FLOATS, _SHORTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(16), LANES)


def _low_scorers(typing: Any, blocks: Any, index: Any, w: Any, last: Any, limit: Any) -> Any:
    """The bits k for which Σⱼ blocks[index, j, k]·w[j] is not above `limit`, all in float32.

    `blocks` is a contiguous int16 array, and `last` is the weight for its last j.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        blocks, w = (
            context.make_array(signature.args[k])(context, builder, arguments[k]) for k in (0, 2)
        )
        depth = builder.extract_value(blocks.shape, 1)
        vectors = builder.bitcast(blocks.data, _SHORTS.as_pointer())
        block = builder.gep(vectors, [builder.mul(arguments[1], depth)])

        def spread(number: Any) -> Any:
            single = builder.fptrunc(number, ir.FloatType())
            first = builder.insert_element(_FLOATS(None), single, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

        def term(j: Any, weight: Any) -> Any:
            column = builder.sitofp(builder.load(builder.gep(block, [j]), align=2), _FLOATS)
            return builder.fmul(column, spread(weight), flags=["contract"])

        features = builder.sub(depth, depth.type(1))
        sums = cgutils.alloca_once_value(builder, term(features, arguments[3]))
        with cgutils.for_range(builder, features) as loop:
            product = term(loop.index, builder.load(builder.gep(w.data, [loop.index])))
            builder.store(builder.fadd(builder.load(sums), product, flags=["contract"]), sums)
        low = builder.fcmp_unordered("<=", builder.load(sums), spread(arguments[4]))
        return builder.bitcast(low, ir.IntType(LANES))

    return types.int64(blocks, types.int64, w, types.float64, types.float64), generate


def _trailing_zeros(typing: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate


low_scorers: Any = intrinsic(_low_scorers)
trailing_zeros: Any = intrinsic(_trailing_zeros)
