#pragma once

#include "core/fabric/network.h"

#include <memory>
#include <span>

namespace stallscope {

struct NextHop {
    PortId port = 0;
    VertexId next = 0;
};

/// The equal-cost next hops towards a GPU over a network's working links, on any graph. GPUs forward nothing.
class NextHops {
public:
    explicit NextHops(const Network& network);
    ~NextHops();

    /// Empty when there is no path. Valid until the next call.
    std::span<const NextHop> find(VertexId at, GpuId to);

private:
    class Search;
    std::unique_ptr<Search> search_;
};

} // namespace stallscope
