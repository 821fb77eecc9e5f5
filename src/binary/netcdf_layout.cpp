#include "binary/netcdf_layout.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "core/errors.hpp"

namespace shardgp::nc {
namespace {

bool has_dimension(const Dimensions& dimensions, const Dimension& one) {
  return std::ranges::count(dimensions, one) > 0;
}

bool lies_within(const Dimensions& inner, const Dimensions& outer) {
  return std::ranges::all_of(inner, [&](const Dimension& one) {
    return has_dimension(outer, one) && std::ranges::count(inner, one) == 1;
  });
}

class GridPlanner {
 public:
  GridPlanner(const Path& path, std::vector<Variable> variables, const Names& wanted)
      : path_(path), all_(std::move(variables)), has_choice_(!wanted.empty()) {
    Names paths;
    for (const Variable& variable : all_) paths.push_back(variable.path);
    require_datasets(path, wanted, paths);
    for (const std::string& given : has_choice_ ? wanted : Names{"/"}) {
      for (const Variable& variable : all_) {
        if (selects_dataset(given, variable.path))
          choose(variable, Path(given).relative_path() == variable.path);
      }
    }
    if (chosen_.empty()) fail(Fault::data, "{} holds no vector or grid", path.string());
    for (const Variable* variable : chosen_) {
      const Dimensions& own = variable->dimensions;
      if (own.size() == 2 && runs_across_columns(own[1])) across_.insert(own[1].id);
    }
  }

  Layout plan() {
    choose_axes();
    std::vector<const Variable*> used;
    for (const Variable* variable : chosen_) {
      if (fits(*variable)) {
        used.push_back(variable);
      } else if (named_.contains(variable) && !is_slight(*variable)) {
        refuse_grids();
      } else {
        skipped_.add("variables on other dimensions", variable->path);
      }
    }
    if (is_grid()) {
      add_coordinates(used);
    } else if (!has_choice_) {
      std::stable_partition(used.begin(), used.end(), std::mem_fn(&Variable::is_coordinate));
    }
    for (const Variable* variable : used) add(*variable);
    if (layout_.columns.empty()) refuse_grids();
    for (const Variable& variable : all_) {
      if (has_choice_ && !seen_.contains(&variable))
        skipped_.add("variables that --datasets does not name", variable.path);
    }
    lengthen_shared_names(layout_.columns);
    layout_.omissions.notices = skipped_.notices(path_);
    return std::move(layout_);
  }

 private:
  void choose(const Variable& variable, bool is_named) {
    if (is_named) named_.insert(&variable);
    if (!seen_.insert(&variable).second) return;
    if (variable.dimensions.empty()) return skipped_.add("single values", variable.path);
    if (variable.is_bounds && !is_named) return skipped_.add("the bounds of cells", variable.path);
    chosen_.push_back(&variable);
  }

  [[nodiscard]] bool is_grid() const { return layout_.axes.size() > 1; }

  // Returns whether a dimension is the second one of matrices such as X(sample, feature), and so
  // gives columns and not rows. It is an axis if something tells positions along it.
  [[nodiscard]] bool runs_across_columns(const Dimension& dimension) const {
    bool has_positions = false;
    for (const Variable& variable : all_) {
      if (!has_dimension(variable.dimensions, dimension) || variable.is_bounds) continue;
      const bool is_number = !variable.coding.storage.is_text();
      has_positions |= is_number && (variable.is_coordinate() || variable.is_auxiliary);
    }
    bool is_beside_vector = false;
    bool has_own_vector = false;
    for (const Variable* variable : chosen_) {
      const Dimensions& own = variable->dimensions;
      if (!has_dimension(own, dimension)) {
        is_beside_vector |= own.size() == 1 && named_.contains(variable) && is_data(*variable);
      } else if (own.size() == 1) {
        has_own_vector |= !variable->coding.storage.is_text() || named_.contains(variable);
      } else if (own.size() > 2 || own[0] == dimension) {
        return false;
      }
    }
    return dimension.length == 1 || (!has_own_vector && (!has_positions || is_beside_vector));
  }

  [[nodiscard]] Dimensions row_dimensions(const Variable& variable) const {
    Dimensions own = variable.dimensions;
    if (own.size() == 2 && across_.contains(own[1].id)) own.pop_back();
    return own;
  }

  static bool is_data(const Variable& variable) {
    return !variable.is_coordinate() && !variable.is_auxiliary;
  }

  // Returns whether a variable is too slight to decide the shape of the table.
  static bool is_slight(const Variable& variable) {
    return variable.coding.storage.is_text() || !variable.cause.empty() ||
           std::ranges::all_of(variable.dimensions, [](const auto& d) { return d.length <= 1; });
  }

  // The variable with the most dimensions gives the axes, and it must not have a rival.
  void choose_axes() {
    const auto weight = [&](const Variable* variable) {
      const Dimensions own = row_dimensions(*variable);
      return std::tuple(lies_within(own, own), !is_slight(*variable), own.size(),
                        !variable->is_coordinate());
    };
    const Variable* leader = *std::ranges::max_element(chosen_, {}, weight);
    layout_.axes = row_dimensions(*leader);
    for (const Variable* variable : chosen_) {
      if (weight(variable) == weight(leader) && !fits(*variable) && !is_slight(*variable))
        refuse_grids();
    }
    for (const Dimension& axis : layout_.axes) {
      if (axis.length > 0 && layout_.rows > (Index{1} << 53) / axis.length)
        fail(Fault::data, "the grid in {} has too many cells to count", path_.string());
      layout_.rows *= axis.length;
    }
  }

  // Vectors of the same length make a plain table, even if their dimensions differ in name.
  [[nodiscard]] bool fits(const Variable& variable) const {
    const Dimensions own = row_dimensions(variable);
    if (is_grid()) return lies_within(own, layout_.axes);
    return own.size() == 1 && own[0].length == layout_.axes[0].length;
  }

  [[noreturn]] void refuse_grids() const {
    Names shapes;
    for (const Variable* variable : chosen_) {
      if (variable->is_coordinate() && !named_.contains(variable)) continue;
      Names sizes;
      for (const Dimension& d : variable->dimensions)
        sizes.push_back(fmt::format("{} = {}", d.name, d.length));
      shapes.push_back(fmt::format("{} has ({})", shown(variable->path), join(sizes)));
      if (!variable->cause.empty())
        shapes.back() += " and cannot be read, because " + variable->cause;
    }
    shapes.resize(std::min<std::size_t>(shapes.size(), 20));
    fail(Fault::data,
         "in {}, {}; the variables of a table must lie on one grid or have the same number of "
         "rows, so choose some with --datasets",
         path_.string(), join(shapes));
  }

  // Adds the coordinates of a grid, whether or not they were chosen, and removes them from `used`.
  void add_coordinates(std::vector<const Variable*>& used) {
    std::vector<const Variable*> auxiliaries;
    for (const Variable& variable : all_) {
      if (variable.is_auxiliary && !variable.is_coordinate() && !variable.dimensions.empty() &&
          fits(variable))
        auxiliaries.push_back(&variable);
    }
    const auto add_first = [&](const Variable& variable) {
      add(variable);
      seen_.insert(&variable);
      std::erase(used, &variable);
    };
    for (std::size_t a = 0; a < layout_.axes.size(); ++a) {
      const Dimension& axis = layout_.axes[a];
      const auto is_along = [&](const Variable* v) { return has_dimension(v->dimensions, axis); };
      const auto own = std::ranges::find_if(
          all_, [&](const Variable& v) { return v.is_coordinate() && is_along(&v); });
      if (own != all_.end()) {
        add_first(*own);
      } else if (std::ranges::none_of(auxiliaries, is_along)) {
        layout_.columns.push_back({{axis.name, axis.name, {}}, {}, static_cast<Index>(a)});
      }
    }
    for (const Variable* variable : auxiliaries) add_first(*variable);
    // The default target is the last column, which should vary over the whole grid.
    if (has_choice_) return;
    std::stable_partition(used.begin(), used.end(), [&](const Variable* v) {
      return v->dimensions.size() < layout_.axes.size();
    });
  }

  void add(const Variable& variable) {
    if (!variable.cause.empty())
      return layout_.omissions.unreadable.push_back({variable.name(), variable.cause, true});
    for (UnreadableColumn& earlier : layout_.omissions.unreadable) earlier.is_last = false;

    Supplier supplier{variable, {}};
    for (const Dimension& own : row_dimensions(variable)) {
      supplier.axes.push_back(
          is_grid() ? std::ranges::find(layout_.axes, own) - layout_.axes.begin() : 0);
    }
    if (supplier.axes.size() < variable.dimensions.size())
      supplier.width = variable.dimensions.back().length;
    if (supplier.width > most_columns - std::ssize(layout_.columns)) {
      fail(Fault::data,
           "with {}, {} has more than {} columns, which is the limit; is it transposed?",
           shown(variable.path), path_.string(), most_columns);
    }
    Names given = variable.column_names;
    if (given.size() == 1 && supplier.width > 1) given = split_list(given[0]);
    for (Index c = 0; c < supplier.width; ++c) {
      const std::string number = supplier.width > 1 ? std::to_string(c + 1) : "";
      const std::string name =
          std::ssize(given) == supplier.width ? given[c] : variable.name() + number;
      layout_.columns.push_back(
          {{name, variable.path + number, variable.coding}, layout_.suppliers.size(), c});
    }
    layout_.suppliers.push_back(std::move(supplier));
  }

  const Path& path_;
  std::vector<Variable> all_;
  bool has_choice_;
  std::vector<const Variable*> chosen_;
  std::set<const Variable*> named_;  // those that --datasets names one by one
  std::set<const Variable*> seen_;   // those that are used, or have a reason to be skipped
  std::set<int> across_;             // the dimensions that run across the columns of matrices
  SkippedDatasets skipped_;
  Layout layout_;
};

}  // namespace

Layout plan_table(const Path& path, std::vector<Variable> variables, const Names& wanted) {
  return GridPlanner(path, std::move(variables), wanted).plan();
}

}  // namespace shardgp::nc
