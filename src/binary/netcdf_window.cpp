#include "binary/netcdf_window.hpp"

#include <netcdf.h>
#include <netcdf_filter.h>

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "files/hdf5.hpp"

namespace shardgp::nc {
namespace {

constexpr double usual_window_cells = 1 << 16;
// HDF5 needs some kilobytes for each chunk that one read touches.
constexpr double usual_window_chunks = 1024;

}  // namespace

Box leading_box(const Dimensions& axes, RowRange rows) {
  Box box(axes.size());
  Index rest = rows.first;
  Index room = rows.count;
  for (std::size_t a = axes.size(); a-- > 0;) {
    const Index length = axes[a].length;
    box[a] = {rest % length, std::min(room, length - rest % length)};
    room = box[a].count == length ? room / length : 1;
    rest /= length;
  }
  return box;
}

Index cells_in(const Box& box) {
  Index cells = 1;
  for (const RowRange& range : box) cells *= range.count;
  return cells;
}

std::vector<Index> walk(const Box& box, Index start, std::span<const Index> steps) {
  std::vector<Index> places(cells_in(box), start);
  Index done = 1;
  for (std::size_t a = box.size(); a-- > 0;) {
    for (Index i = done; i < done * box[a].count; ++i) places[i] = places[i - done] + steps[a];
    done *= box[a].count;
  }
  return places;
}

Window::Window(const Handle& file, const Supplier& supplier, std::size_t grid_axes)
    : file_(file),
      supplier_(supplier),
      group_(group_of(file, supplier.variable)),
      order_(supplier.variable.dimensions.size()),
      chunk_(order_.size() + 1, 1),
      cells_{supplier.variable.coding.storage} {
  const Variable& variable = supplier.variable;
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, std::greater(), [&](std::size_t d) {
    return d < supplier.axes.size() ? supplier.axes[d] : grid_axes;
  });
  int storage = NC_CONTIGUOUS;
  file.check(nc_inq_var_chunking(group_, variable.id, &storage, chunk_.data()));
  if (storage == NC_CHUNKED) {
    file.check(nc_set_var_chunk_cache(group_, variable.id, 1, 1, 1));  // the window replaces it
  } else {
    std::ranges::fill(chunk_, 1);
  }
  double cells = 1;
  double chunk_cells = 1;
  for (const std::size_t d : order_) {
    const auto chunk = static_cast<double>(chunk_[d]);
    if (chunk > 1) useful_cells_ = cells * chunk;
    cells *= static_cast<double>(variable.dimensions[d].length);
    chunk_cells *= chunk;
  }
  // The cells of a variable that lacks an axis, or has its axes in another order, are needed all
  // over the table.
  if (supplier.axes.size() < grid_axes || !std::ranges::is_sorted(supplier.axes))
    useful_cells_ = cells;
  const double usual = storage == NC_CHUNKED
                           ? std::min(usual_window_cells, usual_window_chunks * chunk_cells)
                           : usual_window_cells;
  useful_cells_ = std::min(cells, std::max(useful_cells_, usual));
}

bool Window::is_demanding() const { return useful_cells_ > usual_window_cells; }

std::vector<Index> Window::cover(const Box& box, Index column, Index most_bytes) {
  Box wanted;
  for (const std::size_t axis : supplier_.axes) wanted.push_back(box[axis]);
  if (wanted.size() < order_.size()) wanted.push_back({0, supplier_.width});
  const auto is_inside = [](RowRange inner, RowRange outer) {
    return inner.first >= outer.first && inner.first + inner.count <= outer.first + outer.count;
  };
  if (!std::ranges::equal(wanted, box_, is_inside)) move_to(wanted, most_bytes);

  std::vector<Index> steps(box.size());
  Index start = column;
  Index step = 1;
  for (std::size_t d = wanted.size(); d-- > 0;) {
    if (d < supplier_.axes.size()) steps[supplier_.axes[d]] += step;
    start += step * (wanted[d].first - box_[d].first);
    step *= box_[d].count;
  }
  return walk(box, start, steps);
}

// Widens the wanted box, starting with the dimension that varies fastest, and reads it.
void Window::move_to(Box wanted, Index most_bytes) {
  const Variable& variable = supplier_.variable;
  const Index cell_bytes = cells_.storage.is_text() ? 64 + variable.characters
                                                    : static_cast<Index>(cells_.storage.bytes);
  const Index most_cells = most_bytes / cell_bytes;
  auto room = static_cast<Index>(std::min(useful_cells_, static_cast<double>(most_cells)));
  for (const std::size_t d : order_) {
    const Index length = variable.dimensions[d].length;
    if (length <= room) {
      wanted[d] = {0, length};
      room /= length;
      continue;
    }
    // If the window can reach the end of a chunk, it stops there.
    const Index first = wanted[d].first;
    const auto chunk = static_cast<Index>(chunk_[d]);
    const Index aligned = (first + room) / chunk * chunk;
    const Index end = std::min(length, aligned > first ? aligned : first + room);
    wanted[d].count = std::max(wanted[d].count, end - first);
    break;
  }
  box_.clear();
  load(wanted);
  box_ = std::move(wanted);
}

void Window::load(const Box& box) {
  const auto lock = h5::lock();
  const Variable& variable = supplier_.variable;
  std::vector<std::size_t> start;
  std::vector<std::size_t> extent;
  for (const RowRange& range : box) {
    start.push_back(range.first);
    extent.push_back(range.count);
  }
  // libnetcdf looks at this last range only if the variable has a dimension for its characters.
  start.push_back(0);
  extent.push_back(variable.characters);
  const auto read = [&](void* out) {
    check_read(nc_get_vara(group_, variable.id, start.data(), extent.data(), out));
  };
  const Index count = cells_in(box);
  cells_.texts.clear();
  if (!cells_.storage.is_text()) {
    cells_.bytes.resize(count * cells_.storage.bytes);
    read(cells_.bytes.data());
  } else if (variable.characters > 0) {
    std::string block(count * variable.characters, '\0');
    read(block.data());
    for (Index i = 0; i < count; ++i) {
      const std::string text = block.substr(i * variable.characters, variable.characters);
      cells_.texts.push_back(text.substr(0, text.find('\0')));
    }
  } else {
    std::vector<char*> pointers(count);
    read(pointers.data());
    for (const char* text : pointers) cells_.texts.emplace_back(text != nullptr ? text : "");
    nc_free_string(pointers.size(), pointers.data());
  }
}

void Window::check_read(int status) const {
  if (status == NC_NOERR) return;
  const Variable& variable = supplier_.variable;
  std::size_t count = 0;
  nc_inq_var_filter_ids(group_, variable.id, &count, nullptr);
  std::vector<unsigned> filters(count);
  if (count > 0) nc_inq_var_filter_ids(group_, variable.id, &count, filters.data());
  for (const unsigned filter : filters) {
    const std::string cause = h5::missing_filter(static_cast<H5Z_filter_t>(filter));
    if (cause.empty()) continue;
    fail(Fault::data, "cannot read {} in {}: {}", shown(variable.path), file_.path().string(),
         cause);
  }
  file_.check(status);
}

}  // namespace shardgp::nc
