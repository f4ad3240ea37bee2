#include "core/sim/ops/OpTable.h"

namespace wb::sim {
const OpTable& opTable() {
    static const OpTable table = [] {
        OpTable all;
        for (const auto add : {addIntegerOps, addFloatOps, addBitOps, addSmallFloatOps, addVideoOps})
            add(all);
        return all;
    }();
    return table;
}
} // namespace wb::sim
