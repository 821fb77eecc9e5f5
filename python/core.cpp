// The public C++ API as the module shardgp._core. python/shardgp/_core.pyi gives its types.
#include <nanobind/eigen/dense.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>

#include "shardgp/decisions.hpp"
#include "shardgp/series.hpp"
#include "shardgp/train.hpp"

namespace nb = nanobind;

namespace shardgp {
namespace {

using Array = nb::ndarray<const double, nb::ndim<2>, nb::device::cpu>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

auto mapped(const Array& array) {
  using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<const Eigen::MatrixXd, 0, Stride>(
      array.data(), static_cast<Eigen::Index>(array.shape(0)),
      static_cast<Eigen::Index>(array.shape(1)), Stride(array.stride(1), array.stride(0)));
}

// The ranks of an mpi4py communicator, whichever MPI it was built with. Its methods are compiled
// code, so a KeyboardInterrupt cannot strike inside one and leave the other ranks waiting.
class Mpi4pyReducer final : public Reducer {
 public:
  explicit Mpi4pyReducer(nb::object comm)
      : comm_(std::move(comm)),
        mpi_(nb::module_::import_("mpi4py.MPI")),
        rank_(nb::cast<int>(comm_.attr("rank"))),
        size_(nb::cast<int>(comm_.attr("size"))) {}

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  void sum(std::span<double> values) override {
    const nb::gil_scoped_acquire gil;
    const nb::object memory = nb::steal(
        PyMemoryView_FromMemory(reinterpret_cast<char*>(values.data()),
                                static_cast<Py_ssize_t>(values.size_bytes()), PyBUF_WRITE));
    comm_.attr("Allreduce")(mpi_.attr("IN_PLACE"), nb::make_tuple(memory, mpi_.attr("DOUBLE")));
  }

  void broadcast(std::string& bytes, int from) override {
    const nb::gil_scoped_acquire gil;
    bytes = unpacked(comm_.attr("bcast")(nb::bytes(bytes.data(), bytes.size()), from));
  }

  std::vector<std::string> gather(std::string bytes) override {
    const nb::gil_scoped_acquire gil;
    const nb::object parts = comm_.attr("gather")(nb::bytes(bytes.data(), bytes.size()), 0);
    std::vector<std::string> all;
    if (rank_ != 0) return all;
    for (const nb::handle part : parts) all.push_back(unpacked(part));
    return all;
  }

 private:
  static std::string unpacked(nb::handle object) {
    const auto bytes = nb::cast<nb::bytes>(object);
    return {bytes.c_str(), bytes.size()};
  }

  nb::object comm_;
  nb::object mpi_;
  int rank_;
  int size_;
};

// Runs Python's signal handlers, and throws what they raise. Taking the GIL can mean waiting for
// another thread, so it is done only now and then.
auto signal_check() {
  using Clock = std::chrono::steady_clock;
  return [next = Clock::now()]() mutable {
    if (Clock::now() < next) return false;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    next = Clock::now() + std::chrono::milliseconds(100);
    return false;
  };
}

// Calls `work` without the GIL, with a monitor that hears Ctrl-C and with the ranks of `comm`.
auto interruptibly(Monitor monitor, const nb::object& comm, const auto& work) {
  const auto ranks = comm.is_none() ? nullptr : std::make_unique<Mpi4pyReducer>(comm);
  monitor.stop = signal_check();
  const nb::gil_scoped_release unlocked;
  return work(monitor, ranks.get());
}

Run train_from_arrays(const Array& x, const Array& y, const Options& options,
                      const Monitor& monitor, const std::vector<Column>& columns,
                      const nb::object& comm) {
  return interruptibly(monitor, comm, [&](const Monitor& own, Reducer* ranks) {
    return train(mapped(x), mapped(y), options, own, columns, ranks);
  });
}

PyObject* exception_for(Fault fault) {
  switch (fault) {
    case Fault::options:
    case Fault::data:
      return PyExc_ValueError;
    case Fault::missing:
      return PyExc_FileNotFoundError;
    case Fault::write:
      return PyExc_OSError;
    default:
      return PyExc_RuntimeError;
  }
}

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    PyErr_Format(exception_for(error.fault()), "%s", error.what());
  }
}

void bind_model(nb::module_& module) {
  nb::class_<Column>(module, "Column")
      .def(nb::init<std::string, std::vector<std::string>, bool, bool>())
      .def_ro("name", &Column::name)
      .def_ro("levels", &Column::levels)
      .def_ro("is_date", &Column::is_date);

  nb::class_<Prediction>(module, "Prediction")
      .def_rw("mean", &Prediction::mean)
      .def_rw("variance", &Prediction::variance)
      .def_rw("lower", &Prediction::lower)
      .def_rw("upper", &Prediction::upper)
      .def_rw("latent_mean", &Prediction::latent_mean)
      .def_rw("latent_variance", &Prediction::latent_variance)
      .def_rw("probabilities", &Prediction::probabilities);

  nb::class_<Gradients>(module, "Gradients")
      .def_rw("mean", &Gradients::mean)
      .def_rw("variance", &Gradients::variance);

  using Self = const Model&;
  nb::class_<Model>(module, "Model")
      .def_static("load", &Model::load, nb::arg(), nb::arg() = 1, WithoutGil())
      .def("save", &Model::save, WithoutGil())
      .def("inputs", &Model::inputs, nb::rv_policy::copy)
      .def("targets", &Model::targets, nb::rv_policy::copy)
      .def("noise_column", &Model::noise_column)
      .def("offset_column", &Model::offset_column)
      .def("imputes", &Model::imputes)
      .def("description", &Model::description)
      .def(
          "predict",
          [](Self model, const Array& x, std::size_t target, bool intervals) {
            return model.predict(mapped(x), target, intervals);
          },
          WithoutGil())
      .def(
          "recode",
          [](Self model, const Array& table, const std::vector<Column>& columns,
             const std::string& missing, bool allow_unseen) {
            return model.recode(mapped(table), columns, missing, allow_unseen);
          },
          WithoutGil())
      .def(
          "warnings", [](Self model, const Array& x) { return model.warnings(mapped(x)); },
          WithoutGil())
      .def(
          "quantile",
          [](Self model, const Array& x, double probability, std::size_t target) {
            return model.quantile(mapped(x), probability, target);
          },
          WithoutGil())
      .def(
          "covariance",
          [](Self model, const Array& x, std::size_t target) {
            return model.covariance(mapped(x), target);
          },
          WithoutGil())
      .def(
          "target_covariance",
          [](Self model, const Array& x, bool latent) {
            return model.target_covariance(mapped(x), latent);
          },
          WithoutGil())
      .def(
          "gradients",
          [](Self model, const Array& x, std::size_t target) {
            return model.gradients(mapped(x), target);
          },
          WithoutGil())
      .def(
          "sample",
          [](Self model, const Array& x, std::size_t draws, std::uint64_t seed, std::size_t target,
             bool latent, Eigen::Index first_row) {
            return model.sample(mapped(x), draws, seed, target, latent, first_row);
          },
          WithoutGil());
}

void bind_training(nb::module_& module) {
  nb::class_<Progress>(module, "Progress")
      .def_ro("target", &Progress::target)
      .def_ro("step", &Progress::step)
      .def_ro("finished", &Progress::finished)
      .def_ro("objective", &Progress::objective)
      .def_ro("seconds", &Progress::seconds)
      .def_ro("validation", &Progress::validation);

  nb::class_<Monitor>(module, "Monitor")
      .def(nb::init<>())
      .def_rw("progress", &Monitor::progress)
      .def_rw("notice", &Monitor::notice)
      .def_rw("warn", &Monitor::warn);

  nb::class_<Run>(module, "Run")
      .def("finished", &Run::finished)
      .def("steps", &Run::steps)
      .def("model", &Run::model)
      .def("summary", &Run::summary);

  module.def("train", &train_from_arrays, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none());
}

void bind_analysis(nb::module_& module) {
  nb::class_<TargetEvaluation>(module, "TargetEvaluation")
      .def_ro("target", &TargetEvaluation::target)
      .def_ro("scores", &TargetEvaluation::scores)
      .def_ro("confusion", &TargetEvaluation::confusion)
      .def_ro("verdict", &TargetEvaluation::verdict)
      .def_ro("rows", &TargetEvaluation::rows);

  nb::class_<Evaluation>(module, "Evaluation")
      .def_ro("rows", &Evaluation::rows)
      .def_ro("dropped_rows", &Evaluation::dropped_rows)
      .def_ro("targets", &Evaluation::targets);

  nb::class_<SobolIndex>(module, "SobolIndex")
      .def_ro("value", &SobolIndex::value)
      .def_ro("lower", &SobolIndex::lower)
      .def_ro("upper", &SobolIndex::upper);

  nb::class_<Sensitivity>(module, "Sensitivity")
      .def_ro("first_order", &Sensitivity::first_order)
      .def_ro("total", &Sensitivity::total);

  module.def("evaluate", [](const Model& model, const Array& x, const Array& y,
                            const Options& options, const Monitor& monitor) {
    return interruptibly(monitor, nb::none(), [&](const Monitor& own, Reducer* /*ranks*/) {
      return evaluate(model, mapped(x), mapped(y), options, own);
    });
  });
}

void bind_decisions(nb::module_& module) {
  nb::class_<InputVariation>(module, "InputVariation")
      .def(nb::init<std::string, std::string, double, double, std::vector<std::string>, bool>());

  nb::class_<Suggestions>(module, "Suggestions")
      .def_ro("inputs", &Suggestions::inputs)
      .def_ro("runs", &Suggestions::runs)
      .def_ro("candidates", &Suggestions::candidates);

  using Given = const InputVariations&;
  using Comm = const nb::object&;
  const auto any = nb::arg();
  const auto comm_or_none = nb::arg().none();
  module.def(
      "update",
      [](const Model& model, const Array& x, const Array& y, const Options& options,
         const Monitor& monitor, Comm comm) {
        return interruptibly(monitor, comm, [&](const Monitor& own, Reducer* ranks) {
          return update(model, mapped(x), mapped(y), options, own, ranks);
        });
      },
      any, any, any, any, any, comm_or_none);
  module.def("first_design", [](Given bounds, std::int64_t count, const Options& options,
                                const Monitor& monitor) {
    return interruptibly(monitor, nb::none(), [&](const Monitor& own, Reducer* /*ranks*/) {
      return first_design(bounds, count, options, own);
    });
  });
  module.def(
      "suggest",
      [](const Model& model, std::int64_t count, Given bounds, const Options& options,
         const Monitor& monitor, Comm comm) {
        return interruptibly(monitor, comm, [&](const Monitor& own, Reducer* ranks) {
          return suggest(model, count, bounds, options, own, ranks);
        });
      },
      any, any, any, any, any, comm_or_none);
  module.def(
      "suggest_among",
      [](const Model& model, std::int64_t count, const Array& x, const Options& options,
         const Monitor& monitor, Comm comm) {
        return interruptibly(monitor, comm, [&](const Monitor& own, Reducer* ranks) {
          return suggest_among(model, count, mapped(x), options, own, ranks);
        });
      },
      any, any, any, any, any, comm_or_none);
  module.def(
      "optimize",
      [](const Model& model, Given bounds, const Options& options, const Monitor& monitor,
         Comm comm) {
        return interruptibly(monitor, comm, [&](const Monitor& own, Reducer* ranks) {
          return optimize(model, options, bounds, own, ranks).json;
        });
      },
      any, any, any, any, comm_or_none);
  module.def(
      "propagate",
      [](const Model& model, Given inputs, const Options& options, const Monitor& monitor,
         Comm comm) {
        return interruptibly(monitor, comm, [&](const Monitor& own, Reducer* ranks) {
          return propagate(model, inputs, options, own, ranks).json;
        });
      },
      any, any, any, any, comm_or_none);
  module.def(
      "sensitivity_over",
      [](const Model& model, Given inputs, std::optional<std::size_t> target,
         const Options& options, const Monitor& monitor) {
        return interruptibly(monitor, nb::none(), [&](const Monitor& own, Reducer* /*ranks*/) {
          return sensitivity_over(model, inputs, target, options, own);
        });
      },
      any, any, nb::arg().none(), any, any);
}

SeriesModel fit_series(const Array& series, const Options& options, const Monitor& monitor,
                       const nb::object& comm) {
  return interruptibly(monitor, comm, [&](const Monitor& own, Reducer* ranks) {
    return SeriesModel::fit(mapped(series), options, own, ranks);
  });
}

template <auto operation>
SeriesEstimate estimate_series(const SeriesModel& model, const Array& series,
                               const Options& options, const Monitor& monitor) {
  return interruptibly(monitor, nb::none(), [&](const Monitor& own, Reducer* /*ranks*/) {
    return (model.*operation)(mapped(series), options, own);
  });
}

void bind_series(nb::module_& module) {
  nb::class_<SeriesEstimate>(module, "SeriesEstimate")
      .def_rw("mean", &SeriesEstimate::mean)
      .def_rw("variance", &SeriesEstimate::variance);

  nb::class_<SeriesModel>(module, "SeriesModel")
      .def_static("fit", &fit_series, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def_static("load", &SeriesModel::load, WithoutGil())
      .def("save", &SeriesModel::save, WithoutGil())
      .def("finished", &SeriesModel::finished)
      .def("description", &SeriesModel::description)
      .def("impute", &estimate_series<&SeriesModel::impute>)
      .def("denoise", &estimate_series<&SeriesModel::denoise>)
      .def("synthesize", &SeriesModel::synthesize, WithoutGil());
}

}  // namespace
}  // namespace shardgp

NB_MODULE(_core, module) {
  module.attr("__version__") = SHARDGP_VERSION;
  nb::register_exception_translator(shardgp::translate);
  shardgp::bind_model(module);
  shardgp::bind_training(module);
  shardgp::bind_analysis(module);
  shardgp::bind_decisions(module);
  shardgp::bind_series(module);
}
