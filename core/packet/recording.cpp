#include "core/packet/recording.h"

#include <algorithm>

namespace stallscope {

PortSample Frame::port(PortId portId) const {
    const auto found = std::ranges::lower_bound(ports, portId, {}, &PortSample::id);
    return found != ports.end() && found->id == portId ? *found : PortSample{portId};
}

FlowSample Frame::flow(std::uint32_t number) const {
    const auto found = std::ranges::lower_bound(flows, number, {}, &FlowSample::flow);
    return found != flows.end() && found->flow == number ? *found : FlowSample{number};
}

} // namespace stallscope
