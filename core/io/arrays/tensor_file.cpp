#include "core/io/arrays/tensor_file.h"

#include "core/io/read/tensor_parser.h"

namespace tare {

TensorPtr read_tensor_file(const std::filesystem::path& path, Progress& progress) {
  const SourceFilePtr file = SourceFile::open(path);
  try {
    WireReader in(file_payload({file, 0, file->size()}));
    Origin origin{file->path(), file};
    ExternalData external(origin, false);
    const WireReader::Range whole{0, file->size()};
    TensorPtr tensor = TensorParser(in, external, progress).tensor({&whole, 1});
    if (tensor->opaque) fail("it holds no tensor of a type that Tare knows");
    return tensor;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    fail("cannot read {} as an ONNX tensor: {}", path.string(), error.what());
  }
}

}  // namespace tare
