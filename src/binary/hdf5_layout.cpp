#include "binary/hdf5_layout.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "binary/hdf5_links.hpp"
#include "binary/hdf5_pandas.hpp"
#include "core/errors.hpp"

namespace shardgp::h5 {
namespace {

constexpr const char* pandas_index = "the index of a pandas frame";

std::string parent_of(const std::string& path) { return Path(path).parent_path(); }

Handle group_above(hid_t file, const std::string& path) {
  return Handle(H5Oopen(file, ('/' + parent_of(path)).c_str(), H5P_DEFAULT));
}

Names members_of_records(hid_t dataset) {
  const Handle type(H5Dget_type(dataset));
  Names members;
  for (int i = 0; H5Tget_class(type) == H5T_COMPOUND && i < H5Tget_nmembers(type); ++i) {
    const std::unique_ptr<char, decltype(&H5free_memory)> name(H5Tget_member_name(type, i),
                                                               H5free_memory);
    members.emplace_back(name.get());
  }
  return members;
}

// A dataset that may supply columns.
struct Candidate {
  Dataset dataset;
  std::optional<PandasGroup> frame = {};
  std::string cause = {};  // why it cannot be read, if it cannot
  bool is_named = false;   // --datasets names it, and not just a group above it
  bool is_linked = false;
  bool has_any_length = false;  // its number of rows is unknown
  bool is_text = false;
  bool is_coordinate = false;
  bool is_grid = false;

  // Returns whether it is too slight to decide the number of rows.
  [[nodiscard]] bool is_slight() const {
    return is_text || !cause.empty() || dataset.rows == 0 || dataset.width == 0 ||
           (dataset.rows == 1 && dataset.width == 1);
  }
};

// Notes what MATLAB has stored in a form of its own.
void examine_matlab(hid_t file, hid_t handle, Candidate& found) {
  const std::string kind = attribute(handle, "MATLAB_class");
  if (kind == "cell" || kind == "char") {
    found.cause =
        fmt::format("it is a MATLAB {} array; save numbers, such as those from findgroups", kind);
    // A row of characters is one text, however long it is.
    if (kind == "char" && !found.dataset.transposed) found.dataset.rows = 1;
    found.dataset.width = 1;
  } else if (H5Aexists(handle, "MATLAB_object_decode") > 0) {
    found.cause = fmt::format("it is a MATLAB object of the class {}; save numbers", shown(kind));
    found.has_any_length = true;
  } else if (H5Aexists(group_above(file, found.dataset.path), "MATLAB_sparse") > 0) {
    found.cause = "it is part of a sparse MATLAB matrix; save the result of full";
    found.has_any_length = true;
  } else if (H5Aexists(handle, "MATLAB_empty") > 0) {
    found.dataset.rows = 0;
  }
}

class Explorer {
 public:
  Explorer(const Path& path, const Names& wanted) : path_(path), file_(open(path)) {
    if (!text_attribute(file_, "shardgp_file").empty())
      fail(Fault::data, "{} is a model or a checkpoint, not a table", path.string());
    const std::vector<Entry> entries = entries_in(file_);
    Names all;
    for (const Entry& entry : entries) all.push_back(entry.path);
    require_datasets(path, wanted, all);
    const Names choice = wanted.empty() ? Names{"/"} : wanted;
    for (const Entry& entry : entries) {
      const auto selects = [&](const auto& given) { return selects_dataset(given, entry.path); };
      if (std::ranges::none_of(choice, selects)) {
        if (!is_bookkeeping(entry))
          skipped_.add("datasets that --datasets does not name", entry.path);
      } else if (!entry.is_linked) {
        identities_.insert(entry.identity);
      }
    }
    for (const std::string& given : choice) {
      for (const Entry& entry : entries) {
        if (selects_dataset(given, entry.path) && !is_bookkeeping(entry))
          consider(entry, Path(given).relative_path() == entry.path);
      }
    }
    // A variable is a function of its coordinates, so those come first.
    if (wanted.empty())
      std::stable_partition(found_.begin(), found_.end(), std::mem_fn(&Candidate::is_coordinate));
  }

  Layout layout() {
    if (found_.empty()) fail(Fault::data, "{} holds no vector or matrix", path_.string());
    const auto weight = [](const Candidate& found) {
      return std::tuple(found.cause.empty(), !found.is_slight(), !found.is_linked);
    };
    const Index rows = std::ranges::max_element(found_, {}, weight)->dataset.rows;
    for (const Candidate& found : found_) {
      if (found.has_any_length || (found.dataset.rows == rows && !found.is_grid)) {
        add(found);
      } else if (found.is_slight() || (found.is_linked && !found.is_named)) {
        skipped_.add("datasets of another length", found.dataset.path);
      } else {
        refuse_shapes();
      }
    }
    restore_frame_order();
    lengthen_shared_names(layout_.columns);
    restore_order(layout_.columns, order_);
    set_unreadable_aside();
    layout_.omissions.notices = skipped_.notices(path_);
    return std::move(layout_);
  }

 private:
  // Returns whether a dataset only describes others: the contents of MATLAB's cells, NetCDF's
  // dimensions without values, and pandas's names of columns.
  [[nodiscard]] bool is_bookkeeping(const Entry& entry) const {
    if (entry.path.starts_with("#refs#") || entry.path.starts_with("#subsystem#")) return true;
    if (!entry.cause.empty()) return false;
    const auto frame = PandasGroup::above(file_, entry.path);
    const Handle handle(H5Dopen2(file_, entry.path.c_str(), H5P_DEFAULT));
    return (frame && frame->is_bookkeeping(entry.path)) || is_bare_dimension(handle);
  }

  void consider(const Entry& entry, bool is_named) {
    const std::string& path = entry.path;
    Candidate found;
    found.dataset.path = path;
    found.cause = entry.cause;
    found.is_named = is_named;
    found.is_linked = entry.is_linked;
    found.has_any_length = !entry.cause.empty();
    if (found.has_any_length) return found_.push_back(found);
    if (entry.is_linked && !identities_.insert(entry.identity).second && !is_named)
      return skipped_.add("links to datasets that it has under another name", path);
    found.frame = PandasGroup::above(file_, path);
    if (found.frame && found.frame->is_index(path, "") && !is_named)
      return skipped_.add(pandas_index, path);
    const Handle handle(H5Dopen2(file_, path.c_str(), H5P_DEFAULT));
    if (shape_of(handle).empty()) return skipped_.add("single values", path);
    measure(handle, found);
    examine_matlab(file_, handle, found);
    found_.push_back(found);
  }

  static void measure(hid_t handle, Candidate& found) {
    Dataset& dataset = found.dataset;
    Shape shape = shape_of(handle);
    dataset.is_matrix = shape.size() > 1;
    found.is_grid = shape.size() > 2;
    shape.push_back(1);
    // MATLAB stores matrices transposed, so its row vectors already have the shape of a column.
    dataset.transposed = !attribute(handle, "MATLAB_class").empty() && shape[1] > 1;
    if (found.frame && dataset.is_matrix) {
      const std::size_t names = found.frame->names(dataset.path, "").size();
      dataset.transposed = names == shape[0] && names != shape[1];
    }
    dataset.rows = static_cast<Index>(shape[dataset.transposed ? 1 : 0]);
    dataset.width = static_cast<Index>(shape[dataset.transposed ? 0 : 1]);
    found.is_coordinate = attribute(handle, "CLASS") == "DIMENSION_SCALE";

    const CellType type(handle, "");
    found.is_text = type.storage && type.storage->is_text();
    if (!type.storage && members_of_records(handle).empty())
      found.cause = "its cells are neither numbers nor text, but lists, references or raw bytes";
    if (dataset.is_matrix && !type.array.empty()) found.cause = "each of its cells is an array";
    found.has_any_length = found.frame && attribute(handle, "PSEUDOATOM") == "object";
  }

  [[noreturn]] void refuse_shapes() const {
    Names shapes;
    for (const Candidate& found : found_) {
      if (found.has_any_length || shapes.size() == 20) continue;
      shapes.push_back(fmt::format(
          "{} has {}", shown(found.dataset.path),
          found.is_grid ? "more than two dimensions" : fmt::format("{} rows", found.dataset.rows)));
    }
    fail(Fault::data,
         "in {}, {}; the datasets of a table must have the same number of rows, so choose some "
         "with --datasets",
         path_.string(), join(shapes));
  }

  void add(const Candidate& found) {
    const std::string& path = found.dataset.path;
    if (!found.cause.empty() && !found.frame) {
      layout_.columns.push_back({{Path(path).filename(), path, {}}, 0, 0, "", found.cause});
      return;
    }
    const Handle handle(H5Dopen2(file_, path.c_str(), H5P_DEFAULT));
    const Names members = members_of_records(handle);
    if (members.empty()) add_columns(found, handle, "");
    for (const std::string& member : members) {
      if (found.dataset.width > 1) {
        fail(Fault::data,
             "in {}, the member {} of {} does not hold one number or word per row; export the "
             "table as CSV",
             path_.string(), shown(member), shown(path));
      }
      if (found.frame && found.frame->is_index(path, member) && !found.is_named) {
        skipped_.add(pandas_index, fmt::format("{}/{}", path, member));
      } else {
        add_columns(found, handle, member);
      }
    }
    if (found.cause.empty()) layout_.datasets.push_back(found.dataset);
  }

  // Adds the columns of a dataset, or of one member of its records.
  void add_columns(const Candidate& found, hid_t handle, const std::string& member) {
    const Dataset& dataset = found.dataset;
    const CellType type(handle, member);
    Column column{{}, layout_.datasets.size(), 0, member, found.cause};
    if (type.storage) {
      // Only a variable of NetCDF has a default fill value, but no real data has that of floats.
      const bool is_netcdf =
          H5Aexists(handle, "DIMENSION_LIST") > 0 && H5Aexists(file_, "_NCProperties") > 0;
      const auto fill = netcdf_default_fill(is_netcdf ? *type.storage : Storage());
      column.coding = cf_coding(*type.storage, attributes_of(handle), fill);
    } else if (column.cause.empty()) {
      column.cause = "it does not hold one number or word per row; export the table as CSV";
    }
    if (found.frame) found.frame->describe(handle, column);

    Index width = dataset.width * type.count();
    const Names given = given_names(found, handle, member, width);
    if (!column.cause.empty()) width = std::max<Index>(std::ssize(given), 1);
    if (width > most_columns - std::ssize(layout_.columns)) {
      fail(Fault::data,
           "with {}, {} has more than {} columns, which is the limit; is it transposed?",
           shown(dataset.path), path_.string(), most_columns);
    }
    const std::string stem = member.empty() ? short_name(dataset) : member;
    const std::string full_stem = member.empty() ? dataset.path : dataset.path + '/' + member;
    for (; column.position < width; ++column.position) {
      const std::string number = width > 1 ? std::to_string(column.position + 1) : "";
      column.name = std::ssize(given) == width ? given[column.position] : stem + number;
      column.full_name = full_stem + number;
      layout_.columns.push_back(column);
    }
  }

  static Names given_names(const Candidate& found, hid_t handle, const std::string& member,
                           Index width) {
    if (found.frame) return found.frame->names(found.dataset.path, member);
    const Names given = member.empty() ? text_attribute(handle, "columns") : Names();
    return given.size() == 1 && width > 1 ? split_list(given[0]) : given;
  }

  // vaex gives each column a group of its own, and records their order in the group above.
  std::string short_name(const Dataset& dataset) {
    const Path path = dataset.path;
    if (path.filename() != "data" || dataset.is_matrix || !path.has_parent_path())
      return path.filename();
    order_ = split_list(attribute(group_above(file_, path.parent_path()), "column_order"));
    return path.parent_path().filename();
  }

  // Sorts columns by their place in `order`. Any that it lacks come last.
  static void restore_order(std::span<Column> columns, const Names& order) {
    std::map<std::string, std::size_t> places;
    for (const std::string& name : order) places.try_emplace(name, places.size());
    std::ranges::stable_sort(columns, {}, [&](const Column& column) {
      return places.contains(column.name) ? places[column.name] : order.size();
    });
  }

  void restore_frame_order() {
    std::set<std::string> done;
    for (const Candidate& found : found_) {
      if (!found.frame || !done.insert(found.frame->path()).second) continue;
      const auto is_inside = [&](const Column& column) {
        return selects_dataset(found.frame->path(), column.full_name);
      };
      const auto first = std::ranges::find_if(layout_.columns, is_inside);
      sort_frame(*found.frame, {first, std::find_if_not(first, layout_.columns.end(), is_inside)});
    }
  }

  void sort_frame(const PandasGroup& frame, std::span<Column> columns) const {
    const Names order = frame.order();
    const auto is_index = [&](const Column& c) { return frame.is_index(c.full_name, c.member); };
    const std::span<Column> values(std::stable_partition(columns.begin(), columns.end(), is_index),
                                   columns.end());
    restore_order(values, order);
    const auto is_in_block = [](const Column& c) {
      return c.full_name.find("block") != std::string::npos;
    };
    const auto is_in_other_block = [&](const Column& c) {
      return is_in_block(c) && (c.dataset != values[0].dataset || c.member != values[0].member);
    };
    if (order.empty() && std::ranges::any_of(values, is_in_other_block)) {
      fail(Fault::data,
           "in {}, the names of the columns of {} have several levels or mixed types, so their "
           "order is unknown; give the frame plain names",
           path_.string(), shown(frame.path()));
    }
  }

  void set_unreadable_aside() {
    std::vector<UnreadableColumn>& unreadable = layout_.omissions.unreadable;
    std::size_t before_last = 0;
    for (const Column& column : layout_.columns) {
      if (column.cause.empty()) {
        before_last = unreadable.size();
      } else {
        unreadable.push_back({column.name, column.cause});
      }
    }
    for (std::size_t u = before_last; u < unreadable.size(); ++u) unreadable[u].is_last = true;
    std::erase_if(layout_.columns, [](const Column& column) { return !column.cause.empty(); });
    if (!layout_.columns.empty()) return;
    if (unreadable.empty()) refuse_shapes();
    fail(Fault::data, "in {}, {} cannot be read, because {}", path_.string(),
         shown(unreadable[0].name), unreadable[0].cause);
  }

  const Path& path_;
  Handle file_;
  std::vector<Candidate> found_;
  std::set<std::string> identities_;  // of the datasets that are chosen under some name
  SkippedDatasets skipped_;
  Names order_;  // the order of the columns, if the file records it
  Layout layout_;
};

}  // namespace

Layout detect_layout(const Path& path, const Names& wanted) {
  return Explorer(path, wanted).layout();
}

}  // namespace shardgp::h5
