#include "core/study/analysis/loss_conversion.h"

#include "core/base/format.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/fabric/inventory.h"
#include "core/transport/loss_units.h"

#include <array>

namespace stallscope {

LossConversion::LossConversion(const Scenario& scenario) {
    links = 2 * countTiers(scenario.fabric);
    const WireMessage message = onTheWire(scenario.transport.operationSize, scenario.transport);
    const LossUnit given = scenario.loss.per;
    const Fec fec = fecOf(scenario);
    const LossTrials trials(scenario.loss.rate, given, fec);
    const auto chanceIn = [&](LossUnit unit) {
        return Probability{chanceOfAny(
            trials.chance().value, trials.in(message, links) / LossTrials({}, unit, fec).in(message, links))};
    };
    operation = chanceIn(LossUnit::Operation);
    packet = chanceIn(LossUnit::Packet);

    codeword = chanceIn(LossUnit::BitBeforeFec);
    bitBeforeFec = given == LossUnit::BitBeforeFec ? scenario.loss.rate : fec.bitErrorsThatFail(codeword);
    bit = given == LossUnit::BitBeforeFec ? fec.bitErrorsAfter(bitBeforeFec) : chanceIn(LossUnit::Bit);
}

Probability LossConversion::per(LossUnit unit) const {
    return std::array{operation, packet, bit, bitBeforeFec}.at(static_cast<std::size_t>(unit));
}

std::string LossConversion::describeBeside(LossUnit unit) const {
    constexpr std::array names{" per operation", " per packet", " per bit", " before FEC"};
    std::vector<std::string> parts;
    for (const LossUnit other :
         {LossUnit::Operation, LossUnit::Packet, LossUnit::Bit, LossUnit::BitBeforeFec}) {
        if (other != unit) {
            const double rate = per(other).value;
            parts.push_back((rate < 1e-3 && rate > 0 ? formatScientific(rate) : formatProbability({rate})) +
                            names.at(static_cast<std::size_t>(other)));
        }
    }
    return "≈ " + join(parts, ", ") + ", over " + formatCount(links, "link");
}

} // namespace stallscope
