#include "core/edits/joint_header.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/base/error.h"
#include "core/io/write/model_encoder.h"
#include "core/io/write/wire_writer.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

using FunctionKey = std::tuple<std::string, std::string, std::string>;

FunctionKey key_of(const Function& function) {
  return {function.domain.value_or(""), function.name.value_or(""), function.overload.value_or("")};
}

std::map<FunctionKey, const Function*> functions_by_key(const Model& model) {
  std::map<FunctionKey, const Function*> functions;
  for (const Function& function : model.functions()) functions[key_of(function)] = &function;
  return functions;
}

/// The encoding of a model that holds just these functions.
std::string encode_functions(const Model& model, const std::vector<const Function*>& functions) {
  ModelBuilder builder;
  ModelCopier copier(model, builder);
  std::vector<Function> copies;
  copies.reserve(functions.size());
  for (const Function* function : functions) copies.push_back(copier.copy_function(*function));
  builder.set_functions(std::move(copies));
  return join(encode_model(builder.model(), [](const Tensor&) { return std::vector<Entry>(); }));
}

void join_opsets(std::vector<Opset>& opsets, const ModelPair& models) {
  for (const Opset& theirs : models[1]->header().opsets) {
    const auto ours = std::ranges::find(opsets, theirs.key(), &Opset::key);
    if (ours == opsets.end()) {
      opsets.push_back(theirs);
      continue;
    }
    const int64_t first =
        opset_version(*models[0], main_graph, theirs.key()).value_or(ours->version.value_or(0));
    const int64_t second = theirs.version.value_or(0);
    if (first == second) continue;
    const std::string what = theirs.key().empty() ? "opset" : fmt::format("{} opset", theirs.key());
    const std::string remedy =
        theirs.key().empty() ? fmt::format(
                                   "Raise the older one first: tare optimize --with opset --set "
                                   "opset.version={}",
                                   std::max(first, second))
                             : "Export both with the same one";
    fail("{} has {} {} and {} has {}, but one model can have only one. {}", name_in_pair(models, 0),
         what, first, name_in_pair(models, 1), second, remedy);
  }
}

}  // namespace

std::string name_in_pair(const ModelPair& models, size_t side) {
  const std::filesystem::path name = models.at(side)->origin().path.filename();
  if (!name.empty() && name != models.at(1 - side)->origin().path.filename()) return name;
  return side == 0 ? "the first model" : "the second model";
}

Header joint_header(const ModelPair& models, std::vector<std::string>& notes) {
  // Before that, a branch can have no initializers.
  constexpr int64_t least_ir_version = 4;
  Header header = models[0]->header();
  header.ir_version =
      std::max({models[0]->ir_version(), models[1]->ir_version(), least_ir_version});
  join_opsets(header.opsets, models);
  for (const Entry& entry : models[1]->header().extras.metadata) {
    const std::string* ours = header.extras.find(entry.key);
    if (ours == nullptr) {
      header.extras.metadata.push_back(entry);
    } else if (*ours != entry.value) {
      notes.push_back(fmt::format("The metadata \"{}\" differs; that of {} is kept.", entry.key,
                                  name_in_pair(models, 0)));
    }
  }
  return header;
}

Origin joint_origin(const ModelPair& models) {
  Origin origin;
  for (const Model* model : models) {
    const Origin& source = model->origin();
    std::ranges::copy(source.data_files, std::back_inserter(origin.data_files));
    std::ranges::copy(source.warnings, std::back_inserter(origin.warnings));
    origin.data_missing |= source.data_missing;
  }
  return origin;
}

std::vector<Function> joint_functions(const ModelPair& models,
                                      std::array<ModelCopier, 2>& copiers) {
  const auto ours = functions_by_key(*models[0]);
  auto taken = functions_by_key(*models[1]);
  std::array<std::vector<const Function*>, 2> namesakes;
  for (const auto& [key, function] : taken) {
    if (!ours.contains(key)) continue;
    namesakes[0].push_back(ours.at(key));
    namesakes[1].push_back(function);
  }
  // Two functions of the same text still differ if they call others that do, so it is all or none.
  const bool same =
      encode_functions(*models[0], namesakes[0]) == encode_functions(*models[1], namesakes[1]);
  for (const Function* function : same ? std::vector<const Function*>() : namesakes[1]) {
    FunctionKey key = key_of(*function);
    while (ours.contains(key) || taken.contains(key)) std::get<1>(key) += "_2";
    taken[key] = function;
    copiers[1].rename_function(function->body, std::get<1>(key));
  }

  std::vector<Function> functions;
  for (size_t side = 0; side < 2; ++side) {
    for (const Function& function : models.at(side)->functions()) {
      if (side == 0 || !same || !ours.contains(key_of(function)))
        functions.push_back(copiers.at(side).copy_function(function));
    }
  }
  // The joint IR version may be 8 or later, where even the default domain must be stated.
  for (Function& function : functions) {
    if (!function.domain) function.domain.emplace();
  }
  return functions;
}

}  // namespace tare
