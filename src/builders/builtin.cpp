#include "builders/builtin.h"

#include "builders/audio/audio_builder.h"
#include "builders/data/builders.h"
#include "builders/font/font_builder.h"
#include "builders/mesh/mesh_builder.h"
#include "builders/scan/builders.h"
#include "builders/shader/shader_builder.h"
#include "builders/sprite/builders.h"
#include "builders/texture/texture_builder.h"

namespace assetc::builders {

sdk::Builders MakeBuiltinBuilders() {
  sdk::Builders builders;
  builders.push_back(MakeDataBuilder());
  builders.push_back(MakeDefinitionBuilder());
  builders.push_back(MakeListBuilder());
#ifdef ASSETC_BUILDER_SPRITE
  builders.push_back(MakeSpriteBuilder());
  builders.push_back(MakeAtlasBuilder());
#else
  builders.push_back(MakeMissingBuilder(SpriteKind()));
  builders.push_back(MakeMissingBuilder(AtlasKind()));
#endif
#ifdef ASSETC_BUILDER_TEXTURE
  builders.push_back(MakeTextureBuilder());
#else
  builders.push_back(MakeMissingBuilder(TextureKind()));
#endif
#ifdef ASSETC_BUILDER_FONT
  builders.push_back(MakeFontBuilder());
#else
  builders.push_back(MakeMissingBuilder(FontKind()));
#endif
#ifdef ASSETC_BUILDER_MESH
  builders.push_back(MakeMeshBuilder());
#else
  builders.push_back(MakeMissingBuilder(MeshKind()));
#endif
#ifdef ASSETC_BUILDER_SHADER
  builders.push_back(MakeShaderBuilder());
#else
  builders.push_back(MakeMissingBuilder(ShaderKind()));
#endif
#ifdef ASSETC_BUILDER_AUDIO
  builders.push_back(MakeAudioBuilder());
#else
  builders.push_back(MakeMissingBuilder(AudioKind()));
#endif
  AddScanners(builders);
  builders.push_back(MakeCopyBuilder());
  return builders;
}

}  // namespace assetc::builders
