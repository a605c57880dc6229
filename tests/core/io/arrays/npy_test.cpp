#include "core/io/arrays/npy.h"

#include <gmock/gmock.h>

#include "core/tensor/numbers.h"
#include "tests/support/passes.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TensorPtr npy_array(const std::string& header, const std::string& data) {
  return parse_npy(memory_payload(std::string("\x93NUMPY\x01") + '\0' +
                                  static_cast<char>(header.size()) + '\0' + header + data));
}

TEST(Npy, RoundTripsAndWidensWhatNumPyLacks) {
  const TempFolder folder;
  Progress progress;
  const auto through_file = [&](const TensorPtr& tensor) {
    write_npy(tensor, folder / "a.npy", progress);
    return read_npy(folder / "a.npy");
  };
  const TensorPtr matrix = through_file(
      make_tensor(ElementType::float32, {20, 30}, memory_payload(counting_floats(600))));
  EXPECT_EQ(describe(*matrix), "float32 20×30");
  EXPECT_EQ(matrix->data->read_all(), counting_floats(600));
  EXPECT_EQ(matrix->data->file_span()->offset % 64, 0);
  const TensorPtr nibbles =
      through_file(make_tensor(ElementType::int4, {3}, memory_payload("\x7f\x08")));
  EXPECT_EQ(describe(*nibbles), "int8 3");
  EXPECT_THAT(read_numbers(*nibbles), ElementsAre(-1, 7, -8));
}

TEST(Npy, ReadsFortranOrderAndBigEndian) {
  EXPECT_THAT(read_numbers(*npy_array("{'descr': '<f4', 'fortran_order': True, 'shape': (2, 3), }",
                                      counting_floats(6))),
              ElementsAre(0, 2, 4, 1, 3, 5));
  EXPECT_THAT(read_numbers(*npy_array("{\"shape\":(),\"fortran_order\":False,\"descr\":\">i2\"}",
                                      "\x01\x02")),
              ElementsAre(258));
}

TEST(Npy, ReadsStringsOfBothKinds) {
  using namespace std::string_literals;
  const auto strings = [](const std::string& type, const std::string& data) {
    return string_items(
        *npy_array("{'descr': '" + type + "', 'fortran_order': False, 'shape': (2,)}", data));
  };
  EXPECT_THAT(strings("<U2", "a\0\0\0\xfc\0\0\0/\0\0\0\0\0\0\0"s), ElementsAre("aü", "/"));
  EXPECT_THAT(strings(">U1", "\0\x01\xf6\0\0\0\0\0"s), ElementsAre("\U0001F600", ""));
  EXPECT_THAT(strings("|S3", "a\0bc\0\0"s), ElementsAre("a\0b"s, "c"));
  EXPECT_THAT(error_of([&] { strings("<U1", std::string(8, '\xff')); }), HasSubstr("not Unicode"));
}

TEST(Npy, NamesWhatIsWrong) {
  const auto refusal = [](const std::string& header) {
    return error_of([&] { npy_array(header, "1234"); });
  };
  EXPECT_THAT(refusal("{'descr': '<f4', 'fortran_order': False, 'shape': (9999999999,), }"),
              HasSubstr("truncated"));
  EXPECT_THAT(refusal("{'descr': '|O', 'fortran_order': False, 'shape': (1,), }"),
              HasSubstr("Python objects"));
  EXPECT_THAT(refusal("{'descr': '<M8[s]', 'fortran_order': False, 'shape': (1,), }"),
              HasSubstr("not plain numbers"));
  EXPECT_THAT(refusal("{'descr': '<f4', 'fortran_order': False, 'shape': (-1,), }"),
              HasSubstr("impossible"));
  EXPECT_THAT(refusal("{'descr': '<f4'}"), HasSubstr("no shape"));
  EXPECT_THAT(error_of([] { parse_npy(memory_payload("hello")); }), HasSubstr("not a NumPy"));
}

}  // namespace
}  // namespace tare::testing
