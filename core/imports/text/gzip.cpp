#include "core/imports/text/gzip.h"

#include "core/base/format.h"
#include "core/base/input_error.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <functional>
#include <memory>

namespace stallscope {
namespace {

/// Until the end, or until `sink` returns false.
void inflateAll(std::string_view bytes, const std::function<bool(std::string_view)>& sink) {
    constexpr int gzipOnly = 16;
    z_stream stream{};
    if (inflateInit2(&stream, MAX_WBITS + gzipOnly) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> guard(&stream, inflateEnd);
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    std::array<char, 1U << 16U> block{};
    for (bool goesOn = true; goesOn;) {
        stream.next_out = reinterpret_cast<Bytef*>(block.data());
        stream.avail_out = block.size();
        const int status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END) {
            throw InputError({}, status == Z_BUF_ERROR ? "the gzip data is cut short"
                                                       : "the gzip data is damaged");
        }
        if (!sink({block.data(), block.size() - stream.avail_out})) {
            return;
        }
        // Files that were joined hold one stream after another.
        goesOn = status == Z_OK ||
                 (isGzipped(bytes.substr(bytes.size() - stream.avail_in)) && inflateReset(&stream) == Z_OK);
    }
}

} // namespace

bool isGzipped(std::string_view bytes) {
    return bytes.starts_with("\x1f\x8b");
}

std::string gunzip(std::string_view bytes, std::size_t maxBytes) {
    std::size_t size = 0;
    inflateAll(bytes, [&](std::string_view piece) {
        if ((size += piece.size()) > maxBytes) {
            throw InputError({}, "the unzipped size is over the limit of " +
                                     formatBytes(Bytes{static_cast<std::int64_t>(maxBytes)}));
        }
        return true;
    });
    std::string text;
    text.reserve(size);
    inflateAll(bytes, [&](std::string_view piece) {
        text += piece;
        return true;
    });
    return text;
}

std::string gunzipStart(std::string_view bytes) {
    std::string start;
    inflateAll(bytes, [&](std::string_view piece) {
        start = piece;
        return false;
    });
    return start;
}

} // namespace stallscope
