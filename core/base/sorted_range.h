#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace stallscope {

/// Of items sorted by a member, those in which it is `key`. As std::ranges::equal_range, whose subrange
/// clang 14 cannot compile.
template <typename Items, typename Key, typename Member>
auto itemsWith(const Items& items, Member member, const Key& key) {
    return std::span(std::ranges::lower_bound(items, key, {}, member),
                     std::ranges::upper_bound(items, key, {}, member));
}

template <typename Item>
void sortOutRepeats(std::vector<Item>& items) {
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

} // namespace stallscope
