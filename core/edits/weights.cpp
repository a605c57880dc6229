#include "core/base/error.h"
#include "core/edits/hand_edits.h"
#include "core/io/arrays/npy.h"
#include "core/ir/queries.h"
#include "core/tensor/numbers.h"

namespace tare {

Edit replace_weight(const Snapshot& model, ValueId weight, const std::filesystem::path& npy) {
  const TensorPtr old = stored_tensor(*model, weight);
  const std::string& name = model->value(weight).name;
  if (!old || !is_numeric(*old)) fail("\"{}\" is not a dense tensor of numbers.", name);
  const TensorPtr given = read_npy(npy);
  if (given->type != old->type || given->dims != old->dims) {
    fail("\"{}\" is {}, but {} holds {}.", name, describe(*old), npy.filename().string(),
         describe(*given));
  }
  Tensor replacement = *old;
  replacement.data = given->data;
  replacement.typed_data = nullptr;
  if (replacement.storage == Tensor::Storage::typed) replacement.storage = Tensor::Storage::raw;

  Editor editor(model);
  editor.set_tensor(weight, std::make_shared<const Tensor>(std::move(replacement)));
  editor.record(Change::Action::changed, weight, "replaced from " + npy.filename().string());
  return std::move(editor).finish();
}

}  // namespace tare
