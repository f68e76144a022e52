<Imageset Name="Set" Imagefile="set.tga"><Image Name="Image"/></Imageset>
