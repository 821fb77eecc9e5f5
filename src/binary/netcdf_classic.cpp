#include "binary/netcdf_classic.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/errors.hpp"

namespace shardgp::nc {
namespace {

// Walks through a header, as the NetCDF User's Guide specifies it. Sizes are doubles, so that those
// in a damaged header cannot overflow.
class ClassicHeader {
 public:
  explicit ClassicHeader(const Path& path)
      : path_(path),
        file_(File::for_reading(path)),
        size_(static_cast<double>(file_.size())),
        version_(file_.head(4).back()) {}

  // Returns the position at which the last cell ends.
  double end_of_data() {
    const double records = count();
    for (Index d = list(); d > 0; --d) {
      skip(count());
      lengths_.push_back(count());
    }
    skip_attributes();
    std::vector<Extent> extents;
    for (Index v = list(); v > 0; --v) extents.push_back(variable());

    // The variables of a record are padded, unless there is only one.
    const bool is_padded = std::ranges::count(extents, true, &Extent::is_in_records) > 1;
    double record = 0;
    for (const Extent& extent : extents) {
      if (extent.is_in_records) record += is_padded ? padded(extent.bytes) : extent.bytes;
    }
    double end = 0;
    for (const Extent& extent : extents) {
      if (extent.is_in_records && records == 0) continue;
      const double before = extent.is_in_records ? (records - 1) * record : 0;
      end = std::max(end, extent.start + before + extent.bytes);
    }
    return end;
  }

 private:
  struct Extent {
    double start = 0;
    double bytes = 1;
    bool is_in_records = false;
  };

  static double padded(double bytes) { return 4 * std::ceil(bytes / 4); }

  void require(bool condition) const {
    if (condition) return;
    fail(Fault::data, "{} is damaged or cut short: its NetCDF header cannot be read",
         path_.string());
  }

  void skip(double bytes) {
    position_ += padded(bytes);
    require(position_ <= size_);
  }

  double number(std::size_t bytes) {
    std::string digits(bytes, '\0');
    require(file_.read_at(static_cast<Index>(position_), digits) == std::ssize(digits));
    skip(static_cast<double>(bytes));
    double value = 0;
    for (const char digit : digits) value = 256 * value + (digit & 0xFF);
    return value;
  }

  double count() { return number(version_ == 5 ? 8 : 4); }

  Index count_below(double limit) {
    const double value = count();
    require(value < limit);
    return static_cast<Index>(value);
  }

  // Reads the tag and the length that start a list.
  Index list() {
    skip(4);
    return count_below(size_);
  }

  double type_bytes() {
    constexpr std::array bytes = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const auto type = static_cast<std::size_t>(number(4));
    require(type > 0 && type < bytes.size());
    return bytes[type];
  }

  void skip_attributes() {
    for (Index a = list(); a > 0; --a) {
      skip(count());
      const double bytes = type_bytes();
      skip(bytes * count());
    }
  }

  Extent variable() {
    Extent extent;
    skip(count());
    for (Index d = count_below(size_); d > 0; --d) {
      const double length = lengths_[count_below(static_cast<double>(lengths_.size()))];
      extent.is_in_records = extent.is_in_records || length == 0;
      extent.bytes *= std::max(length, 1.0);
    }
    skip_attributes();
    extent.bytes *= type_bytes();
    count();  // the size in the header is wrong for a very large variable
    extent.start = number(version_ == 1 ? 4 : 8);
    return extent;
  }

  const Path& path_;
  File file_;
  double size_;
  char version_;
  double position_ = 4;
  std::vector<double> lengths_;
};

}  // namespace

bool is_classic(const Path& path) {
  const std::string start = File::for_reading(path).head(4);
  return start == "CDF\1" || start == "CDF\2" || start == "CDF\5";
}

void require_whole(const Path& path) {
  const double needed = ClassicHeader(path).end_of_data();
  const Index size = File::for_reading(path).size();
  if (static_cast<double>(size) >= needed) return;
  fail(Fault::data,
       "{} is cut short: it has {} bytes, and its header describes {:.0f}; copy it again",
       path.string(), size, needed);
}

}  // namespace shardgp::nc
