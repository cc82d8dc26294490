#pragma once

#include "core/imports/text/text_lines.h"
#include "core/imports/topology/cabling.h"

/// One pair for each format: whether a text looks like it, and its reader, which throws InputError naming the
/// line. docs/imports.md says what each takes and assumes.
namespace stallscope {

bool looksLikeIbnetdiscover(const TextLines& lines);
Cabling readIbnetdiscover(const TextLines& lines);

bool looksLikeSlurmTopology(const TextLines& lines);
Cabling readSlurmTopology(const TextLines& lines);

bool looksLikeLinkList(const TextLines& lines);
Cabling readLinkList(const TextLines& lines);

bool looksLikeHtsimTopology(const TextLines& lines);
Cabling readHtsimTopology(const TextLines& lines);

} // namespace stallscope
