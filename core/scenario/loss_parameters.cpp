#include "core/scenario/accessors.h"
#include "core/scenario/parameter_tables.h"

namespace stallscope {

std::vector<Parameter> lossParameters() {
    using accessors::member;
    return {
        {.key = "loss.rate",
         .inCodes = {1, "0.1%"},
         .label = "Loss rate",
         .help = "The chance of losing one operation, packet or bit, such as 0.1% or 1 in 1000. 400G "
                 "Ethernet aims at 1e-13 per bit after FEC.",
         .section = Section::Main,
         .kind = ValueKind::Probability,
         .allowed = {0, 1},
         .slider = {1e-15, 0.1},
         .scale = Scale::Logarithmic,
         .access = member(&LossSpec::rate)},
        {.key = "loss.per",
         .inCodes = {5, "operation"},
         .label = "Loss unit",
         .help = "What the loss rate counts: operations or packets end to end, or bits on each link, after "
                 "or before the RS(544,514) error correction.",
         .section = Section::Main,
         .kind = ValueKind::Choice,
         .choices = {{"operation", "per operation"},
                     {"packet", "per packet"},
                     {"bit", "per bit"},
                     {"bit-before-fec", "per bit, pre-FEC"}},
         .access = member(&LossSpec::per)},
    };
}

} // namespace stallscope
