#include "ui/tabs/slow_event/slow_event_lanes.h"

#include "ui/theme/theme.h"

#include <cmath>
#include <utility>

namespace stallscope::ui {
namespace {

/// More steps than this are drawn several to a bar.
constexpr double maxDrawnSteps = 120;

void addSteps(LanesContent& content, int lane, const SlowEvent& event, double from, double to) {
    const double each = event.step * std::ceil(event.window / event.step / maxDrawnSteps);
    const auto count = static_cast<int>(std::ceil((to - from) / each - 1e-6));
    for (int step = 0; step < count; ++step) {
        const double start = from + step * each;
        const double computed = std::min(start + each * event.compute / event.step, to);
        content.bars.push_back({lane, start, computed, currentTheme().compute});
        content.bars.push_back({lane, computed, std::min(start + each, to), currentTheme().communication});
    }
}

} // namespace

LanesContent trainingLanes(const SlowEvent& event) {
    LanesContent content{.key = {{"compute", currentTheme().compute},
                                 {"communication", currentTheme().communication},
                                 {"the delay", currentTheme().held},
                                 {"waiting", currentTheme().stragglers}},
                         .length = event.window};
    const int lanes = static_cast<int>(std::min(event.trainingGpus, SlowEvent::maxShown));
    const double computed = event.begin + event.compute;
    for (int lane = 0; lane < lanes; ++lane) {
        content.lanes << QString("GPU %1").arg(lane);
        addSteps(content, lane, event, 0, event.begin);
        if (lane == lanes / 3) {
            content.bars.push_back({lane, event.begin, event.begin + event.delay, currentTheme().held});
            content.bars.push_back(
                {lane, event.begin + event.delay, computed + event.delay, currentTheme().compute});
        } else {
            content.bars.push_back({lane, event.begin, computed, currentTheme().compute});
            content.bars.push_back({lane, computed, computed + event.delay, currentTheme().stragglers});
        }
        content.bars.push_back({lane, computed + event.delay, event.begin + event.step + event.delay,
                                currentTheme().communication});
        addSteps(content, lane, event, event.begin + event.step + event.delay, event.window);
    }
    return content;
}

LanesContent inferenceLanes(const SlowEvent& event) {
    LanesContent content{.key = {{"a request", currentTheme().compute},
                                 {"the delay", currentTheme().held},
                                 {"a late request", currentTheme().stragglers}},
                         .length = event.window};
    for (std::uint32_t replica = 0; replica < std::min(event.replicas, SlowEvent::maxShown); ++replica) {
        content.lanes << QString("replica %1").arg(replica);
    }
    bool isHit = false;
    for (const SlowEvent::Request& request : event.requests) {
        const int lane = static_cast<int>(request.replica);
        double start = request.start;
        if (request.lateness > 0 && !std::exchange(isHit, true)) {
            content.bars.push_back({lane, start, start + event.delay, currentTheme().held});
            start += event.delay;
        }
        content.bars.push_back({lane, start, request.end,
                                request.lateness > 0 ? currentTheme().stragglers : currentTheme().compute});
    }
    return content;
}

} // namespace stallscope::ui
