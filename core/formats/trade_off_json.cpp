#include "core/formats/trade_off_json.h"

#include "core/scenario/json/json_output.h"
#include "core/scenario/parameters/parameter.h"

namespace stallscope {
namespace {

constexpr int tradeOffVersion = 1;

OrderedJson changesToJson(const std::vector<FigureChange>& figures) {
    OrderedJson json;
    for (const FigureChange& figure : figures) {
        json[figure.key] = {{"a", orNull(figure.a)},
                            {"b", orNull(figure.b)},
                            {"change", figure.a && figure.b ? OrderedJson(*figure.b - *figure.a) : nullptr}};
    }
    return json;
}

OrderedJson pairsToJson(const std::optional<PairedDifference>& paired) {
    if (!paired) {
        return {};
    }
    const auto end = [&](double value) { return paired->pairs > 1 ? OrderedJson(value) : nullptr; };
    return {{"pairs", paired->pairs},
            {"a_s", paired->a.count()},
            {"b_s", paired->b.count()},
            {"difference_s", paired->difference.value},
            {"low_s", end(paired->difference.low)},
            {"high_s", end(paired->difference.high)}};
}

OrderedJson tolerableToJson(const TolerableLoss& loss) {
    constexpr std::array bounds{"target", "failed-runs", "nothing", "unreachable"};
    return {{"loss_rate", loss.rate ? OrderedJson(loss.rate->value) : nullptr},
            {"low", loss.interval ? OrderedJson(loss.interval->first.value) : nullptr},
            {"high", loss.interval ? OrderedJson(loss.interval->second.value) : nullptr},
            {"limited_by", bounds.at(static_cast<std::size_t>(loss.bound))},
            {"runs", loss.runs},
            {"note", loss.note.empty() ? nullptr : OrderedJson(loss.note)}};
}

/// The keys are those of `loss` in a result.
OrderedJson unitsToJson(const LossBudget& budget, Protocol protocol, std::span<const LossUnit> units) {
    constexpr std::array keys{"per_operation", "per_packet", "per_bit", "per_bit_before_fec"};
    OrderedJson json;
    for (const LossUnit unit : units) {
        json[keys.at(static_cast<std::size_t>(unit))] = tolerableToJson(*budget.find(unit, protocol));
    }
    return json;
}

} // namespace

std::string comparisonToJson(const Comparison& comparison, std::size_t job) {
    OrderedJson inputs = OrderedJson::array();
    for (const InputDifference& input : comparison.inputs) {
        inputs.push_back({{"key", input.key}, {"label", input.label}, {"a", input.a}, {"b", input.b}});
    }
    const bool isDecided = comparison.better != Better::Neither;
    return documentText(
        {{"version", tradeOffVersion},
         {"job", job},
         {"job_in_a", orNull(comparison.jobInA)},
         {"verdict", comparison.verdict},
         {"better", isDecided ? OrderedJson(comparison.better == Better::A ? "a" : "b") : nullptr},
         {"same_seed", comparison.sameSeed},
         {"inputs", inputs},
         {"paired", pairsToJson(comparison.paired)},
         {"figures", changesToJson(comparison.figures)},
         {"fabric", changesToJson(comparison.hardware)},
         {"notes", comparison.notes}});
}

std::string budgetToJson(const LossBudget& budget, std::size_t job) {
    const auto limitOf = [&](BudgetFigure figure) {
        return budget.target.figure == figure ? OrderedJson(budget.target.limit) : nullptr;
    };
    OrderedJson json{{"version", tradeOffVersion},
                     {"job", job},
                     {"max_slowdown", limitOf(BudgetFigure::Slowdown)},
                     {"max_stall_probability", limitOf(BudgetFigure::StallProbability)},
                     {"max_failed_runs", budget.target.maxFailures.value},
                     {"verdict", budget.sentence()},
                     {"loss_per", choiceOf("loss.per", budget.unit).name},
                     {"protocol", choiceOf("transport.protocol", budget.protocol).name},
                     {"stack", budget.stack},
                     {"timer", budget.timer}};
    json.update(tolerableToJson(*budget.find(budget.unit, budget.protocol)));
    json["units"] = unitsToJson(budget, budget.protocol, allLossUnits);
    for (const Protocol protocol : allProtocols) {
        OrderedJson transport{{"protocol", choiceOf("transport.protocol", protocol).name}};
        transport.update(unitsToJson(budget, protocol, std::array{LossUnit::Packet, LossUnit::Bit}));
        json["transports"].push_back(transport);
    }
    return documentText(json);
}

std::string curvesToJson(const LossCurves& curves, std::size_t job) {
    const auto pointToJson = [](const GoodputAt& point) {
        return OrderedJson{{"loss_rate", point.rate}, {"goodput", point.goodput}};
    };
    OrderedJson stacks = OrderedJson::array();
    for (const StackCurve& curve : curves.curves) {
        OrderedJson points = OrderedJson::array();
        std::ranges::transform(curve.points, std::back_inserter(points), pointToJson);
        stacks.push_back(
            {{"name", curve.name.empty() ? nullptr : OrderedJson(curve.name)},
             {"label", curve.label},
             {"is_own", curve.isOwn},
             {"step_without_loss_s", curve.points.empty() ? nullptr : OrderedJson(curve.step.count())},
             {"budget", tolerableToJson(curve.budget)},
             {"points", points}});
    }
    return documentText({{"version", tradeOffVersion},
                         {"job", job},
                         {"max_slowdown", curves.maxSlowdown},
                         {"target_goodput", curves.target},
                         {"verdict", curves.sentence()},
                         {"loss_per", choiceOf("loss.per", curves.unit).name},
                         {"timer", curves.timer},
                         {"own", pointToJson(curves.own)},
                         {"stacks", stacks}});
}

std::string operatorSettingsToJson(const std::vector<OperatorSetting>& settings, std::size_t job) {
    OrderedJson json{{"version", tradeOffVersion}, {"job", job}};
    for (const OperatorSetting& setting : settings) {
        json["settings"][setting.key] = {{"name", setting.name},
                                         {"now", setting.now},
                                         {"advised", setting.advised},
                                         {"value", orNull(setting.value)},
                                         {"reason", setting.reason}};
    }
    return documentText(json);
}

} // namespace stallscope
