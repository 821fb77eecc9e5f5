#include "binary/hdf5_pandas.hpp"

#include "binary/python_text.hpp"

namespace shardgp::h5 {

std::optional<PandasGroup> PandasGroup::above(hid_t file, const std::string& dataset) {
  for (auto end = dataset.find('/'); end != std::string::npos; end = dataset.find('/', end + 1)) {
    PandasGroup group(file, dataset.substr(0, end), "");
    group.type_ = group.text(group.path_, "pandas_type");
    if (!group.type_.empty()) return group;
  }
  return std::nullopt;
}

std::string PandasGroup::text(const std::string& object, const std::string& name) const {
  return attribute(Handle(H5Oopen(file_, object.c_str(), H5P_DEFAULT)), name);
}

bool PandasGroup::is_bookkeeping(const std::string& dataset) const {
  const std::string name = dataset.substr(path_.size() + 1);
  if (is_table()) return name.starts_with("_i_table/") || name.starts_with("meta/");
  return type_ == "frame" && name.find('/') == std::string::npos &&
         (name.starts_with("axis0") || name.find("_items") != std::string::npos);
}

bool PandasGroup::is_index(const std::string& dataset, const std::string& member) const {
  return is_table() ? member == "index" : type_ == "frame" && dataset.starts_with(path_ + "/axis1");
}

Names PandasGroup::names(const std::string& dataset, const std::string& member) const {
  if (is_table()) {
    if (!member.starts_with("values_block_")) return {};
    return pickled_names(text(dataset, member + "_kind"));
  }
  if (dataset == path_ + "/axis1") {
    const std::string name = text(dataset, "name");
    return {name.empty() || name == "N." ? "index" : name};  // N. is the pickle of None
  }
  if (!dataset.ends_with("_values")) return {};
  return read_names(file_, dataset.substr(0, dataset.rfind('_')) + "_items");
}

Names PandasGroup::order() const {
  if (!is_table()) return read_names(file_, path_ + "/axis0");
  Names names = pickled_names(text(path_, "non_index_axes"));
  if (!names.empty()) names.erase(names.begin());  // the number of the axis comes first
  return names;
}

void PandasGroup::describe(hid_t dataset, Column& column) const {
  Coding& coding = column.coding;
  if (!is_table()) {
    apply_numpy_time(attribute(dataset, "value_type") + attribute(dataset, "kind"), coding);
    if (attribute(dataset, "PSEUDOATOM") != "object") return;
    column.cause =
        "pandas has stored it as pickled Python objects; save the frame with format='table'";
    return;
  }
  const std::string& member = column.member;
  apply_numpy_time(attribute(dataset, member + (member == "index" ? "_kind" : "_dtype")), coding);
  for (const std::string& mark :
       {text(path_, "nan_rep"), attribute(dataset, member + "_nan_rep")}) {
    if (!mark.empty() && mark != "N.") coding.missing_text = mark;
  }
  if (attribute(dataset, member + "_meta") != "category") return;
  // The codes count from 0, and −1 stands for a missing value.
  coding.levels = read_names(file_, path_ + "/meta/" + member + "/meta/table", "values");
  coding.lowest = 0;
  coding.highest = static_cast<Stored>(coding.levels->size()) - 1;
  if (coding.levels->empty())
    column.cause = "the names of its categories are not in the file; save it as strings";
}

}  // namespace shardgp::h5
