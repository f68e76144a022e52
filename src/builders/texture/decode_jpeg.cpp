#include <fmt/core.h>

#include <csetjmp>
#include <cstdio>
#include <stdexcept>

// These two need <cstdio> first, and this order.
#include <jpeglib.h>

#include <jerror.h>

#include "builders/texture/decoders.h"
#include "builders/texture/orientation.h"

namespace assetc::builders {
namespace {

// libjpeg leaves a failed call by longjmp. Try is the only place that it lands in, and no object with a
// destructor lives between the two.
class JpegReader {
 public:
  JpegReader(std::string_view file, const sdk::Context* context) : file_(file), context_(context) {
    state_.err = jpeg_std_error(&errors_);
    state_.client_data = this;
    errors_.error_exit = Abandon;
    errors_.emit_message = OnMessage;
    progress_.progress_monitor = OnProgress;
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&state_); }

  ImageHeader ReadHeader() {
    const bool ok = Try([&] {
      jpeg_create_decompress(&state_);
      state_.progress = &progress_;
      jpeg_mem_src(&state_, reinterpret_cast<const unsigned char*>(file_.data()), file_.size());
      jpeg_save_markers(&state_, JPEG_APP0 + 1, UINT16_MAX);
      jpeg_read_header(&state_, TRUE);
    });
    const Extent size{state_.image_width, state_.image_height};
    if (errors_.msg_code == JERR_SOF_UNSUPPORTED) return {size, "a lossless or hierarchical JPEG"};
    if (state_.data_precision == 12) return {size, "a 12-bit JPEG"};
    if (!ok) Fail();
    // XMP has the same marker as EXIF.
    for (auto* app1 = state_.marker_list; app1 != nullptr && orientation_.IsUpright(); app1 = app1->next) {
      orientation_ = Orientation::FromExif({reinterpret_cast<const char*>(app1->data), app1->data_length});
    }
    return {.size = orientation_.Turned(size), .is_turned = !orientation_.IsUpright()};
  }

  Image Decode() {
    ReadHeader();
    Image image({state_.image_width, state_.image_height});
    const bool has_inks = state_.num_components == 4;
    state_.out_color_space = has_inks ? JCS_CMYK : JCS_EXT_RGBA;
    const bool ok = Try([&] {
      jpeg_start_decompress(&state_);
      while (state_.output_scanline < state_.output_height) {
        auto* row = reinterpret_cast<JSAMPROW>(image.Row(state_.output_scanline).data());
        jpeg_read_scanlines(&state_, &row, 1);
      }
    });
    if (!ok) Fail();
    if (has_inks) {
      for (Pixel& pixel : image.Pixels()) pixel = FromInks(state_.saw_Adobe_marker ? pixel : ~pixel);
    }
    return orientation_.Turned(std::move(image));
  }

 private:
  // CMYK as Adobe stores it, where 255 is no ink.
  static Pixel FromInks(Pixel inks) {
    const auto light = [&](uint32_t ink) { return (ink * Alpha(inks) + 127) / 255; };
    return MakePixel(light(Red(inks)), light(Green(inks)), light(Blue(inks)), 255);
  }

  static JpegReader& Of(j_common_ptr state) { return *static_cast<JpegReader*>(state->client_data); }
  [[noreturn]] static void Abandon(j_common_ptr state) { std::longjmp(Of(state).landing_, 1); }

  // libjpeg would carry on after a warning, with grey in place of the pixels that it lost.
  static void OnMessage(j_common_ptr state, int level) {
    const int code = state->err->msg_code;
    const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                          code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !harmless) Abandon(state);
  }

  static void OnProgress(j_common_ptr state) {
    if (Of(state).context_ != nullptr && Of(state).context_->Cancelled()) Abandon(state);
  }

  template <typename Calls>
  bool Try(const Calls& calls) {
    if (setjmp(landing_) != 0) return false;
    calls();
    return true;
  }

  [[noreturn]] void Fail() {
    if (context_ != nullptr) StopIfCancelled(*context_);
    if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    if (errors_.msg_code == JWRN_JPEG_EOF) throw std::runtime_error("damaged JPEG: the file is cut short");
    char cause[JMSG_LENGTH_MAX];
    errors_.format_message(reinterpret_cast<j_common_ptr>(&state_), cause);
    throw std::runtime_error(fmt::format("damaged JPEG: {}", cause));
  }

  std::string_view file_;
  const sdk::Context* context_;
  Orientation orientation_;
  jpeg_decompress_struct state_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf landing_{};
};

}  // namespace

ImageHeader ReadJpegHeader(std::string_view file) { return JpegReader(file, nullptr).ReadHeader(); }

Image DecodeJpeg(std::string_view file, const sdk::Context& context) {
  return JpegReader(file, &context).Decode();
}

int JpegLibraryVersion() { return LIBJPEG_TURBO_VERSION_NUMBER; }

}  // namespace assetc::builders
